"""The command `reshape`."""
