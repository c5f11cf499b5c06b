"""The parts that keep every page alike."""
