"""An LLM with a classification prompt, and reading its replies."""
