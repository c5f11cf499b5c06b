"""Failures that users of other memory systems have reported, each shown not to happen here."""
