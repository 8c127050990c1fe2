"""The command `corpora`."""
