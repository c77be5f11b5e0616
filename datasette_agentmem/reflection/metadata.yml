tables:
  reflections:
    description: Each cycle of reflection. `agentmem reflections undo ID` undoes a cycle.
    sort_desc: id
    column_types: {reasons: json}
  suggestions:
    description: What reflection has suggested. Each is also a task.
    label_column: title
    sort_desc: id
  github_issues:
    description: Suggestions that you approved for GitHub. The url is empty until one is filed.
    label_column: title
