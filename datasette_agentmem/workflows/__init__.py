"""Work that spans subjects."""
