"""Alerts: noticing what the owner should hear of, and telling them once."""
