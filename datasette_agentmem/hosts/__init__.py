"""Plugging into the programs that run agents: their configuration, and their hooks."""
