"""The portable export: everything as JSON, and reading it back."""
