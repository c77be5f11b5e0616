"""Summaries across subjects: the briefing, agenda, digest, heartbeat, journal and overview."""
