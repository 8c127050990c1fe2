"""What the commands share: choosing rows, asking judges, and writing a run from any number of processes."""
