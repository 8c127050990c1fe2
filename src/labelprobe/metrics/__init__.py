"""Stored rows in, records out."""
