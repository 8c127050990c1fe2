"""A seeded simulation of how often the intervals cover the truth, and the tests raise a false alarm."""
