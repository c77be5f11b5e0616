queries:
  system_health:
    title: System health
    description: Each check's last report. One that has missed two turns is silent.
tables:
  health_checks:
    description: The last report of each check. The query System health also shows silence.
links:
  system_health: {agent: /-/agentmem/agents}
