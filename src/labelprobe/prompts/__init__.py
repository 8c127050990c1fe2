"""Prompts and other experiment material kept as data."""
