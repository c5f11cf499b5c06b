"""Oracle AI Database, 23ai and later."""
