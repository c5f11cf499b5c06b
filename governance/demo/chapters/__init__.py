"""Each module here has `tell(stage)`, and is found by itself."""
