"""The figures that commands share: a run's stored rows in, records out."""
