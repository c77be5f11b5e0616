queries:
  task_queue:
    title: Task queue
    description: Unfinished tasks in queue order, with the reason for each that is not ready.
tables:
  tasks:
    description: The agents' to-do list, and the workers' queue.
    label_column: title
    sort_desc: id
    facets: [status, type, project]
    columns:
      priority: From 1 (most urgent) to 10.
      agent: Who added it.
      remind_at: When the owner is alerted. Workers do not get it before then.
      repeat: Words such as "every 2 weeks", or an RRULE.
      series: The recurrence rule and this task's occurrence. Edit repeat, not this column.
      previous_id: The task before this one in its series.
    column_types: {payload: json, result: json, series: json}
  actions:
    description: Tasks, without their payloads and leases.
    sort_desc: id
    facets: [status, skill]
  task_dependencies:
    description: The tasks that must be done before each task can start.
  task_contacts:
    description: The people whom each task concerns.
  task_lines:
    description: The line of a notes file that each imported task follows. It stores hashes, not text.
    columns:
      box: The status that the line's checkbox last showed.
      removed_at: When the line was found to have left the file.
      ended_at: When the task was cancelled because its line was removed.
links:
  task_queue: &task {title: "/-/agentmem/tasks/{id}"}
  agenda.reminder: *task
  agenda.task: *task
  heartbeat.reminders: *task
  heartbeat.overdue: *task
  heartbeat.doing: *task
  heartbeat.next: *task
  heartbeat.stuck: *task
  heartbeat.later: *task
row_pages:
  tasks: "/-/agentmem/tasks/{id}"
table_pages:
  tasks: [/tasks, Open the task list]
  actions: [/tasks, Open the task list]
