"""Putting what the model wrote into a file, so that everything else stays as it was."""
