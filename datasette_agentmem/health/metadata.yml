queries:
  system_health:
    title: System health
    description: Each check's last report. A check is silent after two intervals without a report.
tables:
  health_checks:
    description: The last report of each check. The System health query also shows silent checks.
links:
  system_health: {agent: /-/agentmem/agents}
