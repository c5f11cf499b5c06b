"""Changing a tenant's policy: versions, a dry run before, and a rescan after."""
