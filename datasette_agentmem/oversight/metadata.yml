tables:
  agents:
    description: The agents, and the subjects each may read or write. Tokens are kept elsewhere.
  policies:
    description: Your rules for which operations are allowed, need approval or are denied.
  proposals:
    description: Writes that needed your approval, and their outcomes.
    label_column: id
    sort_desc: number
    facets: [state, agent]
    column_types: {effect: json, args: json}
  audit_log:
    description: >-
      Every write through an operation: who, what, when and which ids. The log is
      append-only. Repairs made in Datasette or a SQLite shell are not listed.
    sort_desc: id
    facets: [actor, operation, event]
  revisions:
    description: Earlier values of the fields of tasks, content items, snoozes and costs.
    sort_desc: id
    facets: [table_name, agent]
  schema_migrations:
    description: The migrations that have been applied to this file.
    hidden: true
links:
  heartbeat.proposals: {title: "/-/agentmem/approvals/{id}"}
table_pages:
  proposals: [/approvals, Open the approvals]
  agents: [/agents, Manage tokens and scopes]
  policies: [/agents, Set the policy]
lists: {scopes: ", "}
