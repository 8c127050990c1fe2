"""Judges of the six Hate Speech Criteria."""
