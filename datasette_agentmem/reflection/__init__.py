"""Reflection: turning recent activity into memories that each point to their source."""
