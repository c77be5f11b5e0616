"""Backups: whole copies of a home, and putting one back."""
