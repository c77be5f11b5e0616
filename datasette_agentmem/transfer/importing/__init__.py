"""Importing files: in chunks, with a report, safe to repeat, and able to resume and be undone."""
