"""Fitting and scoring the models on labelled flights."""
