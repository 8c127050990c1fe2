"""The command `definitions`."""
