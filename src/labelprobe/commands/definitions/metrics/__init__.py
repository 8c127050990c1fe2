"""The figures of `definitions`."""
