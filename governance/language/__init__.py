"""Words, names and dates in text. No models and no database."""
