"""The command `legal`."""
