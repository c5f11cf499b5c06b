"""Each module has `CASES`, keyed by "METHOD url-name", and may have `seed(cast, marker, ids) -> more ids`."""
