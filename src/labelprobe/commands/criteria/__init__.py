"""The command `criteria`."""
