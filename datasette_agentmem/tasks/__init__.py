"""The task queue, which is also the to-do list."""
