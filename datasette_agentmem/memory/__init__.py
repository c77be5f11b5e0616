"""Long-term memory: storing it, keeping it true, and recalling it."""
