"""Named health checks, which agents report and which can go silent."""
