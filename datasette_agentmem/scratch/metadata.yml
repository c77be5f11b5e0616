tables:
  findings:
    description: Table sprawl that the monitor has noticed in the agents' scratch databases.
    label_column: message
    facets: [agent, kind]
