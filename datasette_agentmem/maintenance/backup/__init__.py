"""Backing up a home, and restoring it."""
