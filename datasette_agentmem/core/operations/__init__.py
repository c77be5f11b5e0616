"""Declaring operations and subjects, and what an operation is given and gives back."""
