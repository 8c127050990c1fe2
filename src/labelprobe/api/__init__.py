"""The commands as Python functions: their signatures, and the Python objects that they take."""
