"""Finding out what a write does by running it: the rows it changes, and how to tell later
whether it would still do the same."""
