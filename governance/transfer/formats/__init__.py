"""Readers for the files of other memory systems. Each yields the records of `records`, and none needs Django."""
