"""Baselines that are fitted on the rows that they judge, under cross-validation."""
