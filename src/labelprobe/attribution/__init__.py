"""Explaining what drives a label: cues from lexicon features, and SHAP values per word."""
