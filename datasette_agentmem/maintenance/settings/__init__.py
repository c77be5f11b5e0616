"""The settings that the owner can change from the Settings page."""
