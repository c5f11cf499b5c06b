"""Sample data, made through the real write path."""
