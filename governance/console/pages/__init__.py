"""Console pages. Each module here registers its views with `page`, and is found by itself."""
