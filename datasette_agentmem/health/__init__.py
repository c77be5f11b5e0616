"""Named health checks. Agents report them, and a check that is overdue shows as silent."""
