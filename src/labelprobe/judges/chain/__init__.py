"""An LLM that applies a legal pack."""
