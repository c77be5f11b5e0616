"""The cost log: model calls and what they add up to."""
