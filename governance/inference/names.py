"""Model names, apart from the libraries that take long to import."""

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
IN_DATABASE = "oracle:"  # begins the name of a model that runs inside Oracle
