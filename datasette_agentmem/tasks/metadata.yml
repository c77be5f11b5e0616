queries:
  task_queue:
    title: Task queue
    description: Unfinished tasks in the order of work, and why any is not ready.
tables:
  tasks:
    description: The agents' to-do list, and the workers' queue.
    label_column: title
    sort_desc: id
    facets: [status, type, project]
    columns:
      priority: From 1, which goes first, to 10.
      agent: Who added it.
    column_types: {payload: json, result: json}
  actions:
    description: Tasks, without their payloads and leases.
    sort_desc: id
    facets: [status, skill]
  task_dependencies:
    description: Which task waits for which.
links:
  task_queue: &task {title: "/agentmem/tasks/{id}"}
  heartbeat.overdue: *task
  heartbeat.doing: *task
  heartbeat.next: *task
  heartbeat.stuck: *task
  heartbeat.later: *task
