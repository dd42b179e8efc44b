"""Storing a model and loading it again."""

from flightlake.models.stored import Weights


def reloaded(model, folder):
    (folder / "model.safetensors").write_bytes(model.weights().to_bytes())
    return type(model).load(Weights.load(folder / "model.safetensors"))
