"""Readers and writers of other programs' files: bytes in, records out, and no database."""
