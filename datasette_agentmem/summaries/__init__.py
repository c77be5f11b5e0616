"""What spans subjects for a reader: the briefing, heartbeat, journal and overview."""
