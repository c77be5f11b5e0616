"""Agents' transcripts: what was said, and what each call to a model used."""
