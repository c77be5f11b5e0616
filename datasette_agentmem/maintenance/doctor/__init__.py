"""Checking a home for problems, and rebuilding its derived data."""
