"""Principals, roles, scopes, keys and policy."""
