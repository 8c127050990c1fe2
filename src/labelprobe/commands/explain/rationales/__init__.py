"""The words that people marked, and how well a judge's values agree with them."""
