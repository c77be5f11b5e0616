tables:
  reflections:
    description: Each cycle of reflection. `agentmem reflections undo ID` takes one back.
    sort_desc: id
    column_types: {reasons: json}
  suggestions:
    description: What reflection has suggested. Each is also a task.
    label_column: title
    sort_desc: id
  github_issues:
    description: Suggestions that you approved for GitHub. One with no url is not filed yet.
    label_column: title
