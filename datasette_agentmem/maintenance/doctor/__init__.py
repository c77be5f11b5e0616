"""Checking a home, and rebuilding what is derived."""
