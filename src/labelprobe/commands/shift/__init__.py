"""The command `shift`."""
