"""Recall: reading a question, finding candidates, and ranking them."""
