"""What a run has to do, told without analysing anything. Nothing here imports torch."""
