"""Reflection: turning recent activity into memories that each point to their source."""

#: The `source` of each cycle's episode.
EPISODE_SOURCE = "reflection"
