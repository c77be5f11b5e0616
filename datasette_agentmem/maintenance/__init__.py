"""Backups, doctor, alerts, settings and scheduled upkeep."""
