"""The command `annotate`."""
