"""The web console: parse, call one function, render."""
