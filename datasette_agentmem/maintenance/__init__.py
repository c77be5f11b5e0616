"""Keeping a home well: backups, doctor, alerts and upkeep."""
