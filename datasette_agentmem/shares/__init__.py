"""Signed links to canned queries."""
