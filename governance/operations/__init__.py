"""Running an installation: logs, metrics, checks and backups."""
