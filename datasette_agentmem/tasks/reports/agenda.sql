-- A repeating reminder keeps recurring even if its task is never completed.
with coming_round as materialized (
  select id, next_reminder(series, repeat, starts_at, zone) as at
  from span cross join tasks indexed by tasks_by_reminder
  where status in ('open', 'doing') and remind_at < starts_at and repeat is not null
    and at < ends_at and (:project = '' or coalesce(project = :project, true))
),
dated (type, at, id) as (
  select 'reminder', at, id from coming_round
  union all select * from (
    select 'reminder', remind_at, id from tasks indexed by tasks_by_reminder
    where status in ('open', 'doing')
      and remind_at >= (select starts_at from span) and remind_at < (select ends_at from span)
      and (:project = '' or coalesce(project = :project, true))
    order by remind_at, id limit (select most from span)
  )
  union all select * from (
    select 'task', due_at, id from tasks indexed by tasks_by_due_time
    where status in ('open', 'doing') and due_at is not remind_at
      and due_at >= (select starts_at from span) and due_at < (select ends_at from span)
      and (:project = '' or coalesce(project = :project, true))
    order by due_at, id limit (select most from span)
  )
  -- Overdue items from earlier days. Each task is listed once.
  union all select * from (
    select 'reminder', remind_at, id from tasks indexed by tasks_by_reminder
    where status in ('open', 'doing') and remind_at < (select starts_at from span)
      and coalesce(due_at >= (select ends_at from span), true)
      and id not in (select id from coming_round)
      and (:project = '' or coalesce(project = :project, true))
    order by remind_at desc, id limit (select most_earlier from span)
  )
  union all select * from (
    select 'task', due_at, id from tasks indexed by tasks_by_due_time
    where status in ('open', 'doing') and due_at < (select starts_at from span)
      and (:project = '' or coalesce(project = :project, true))
    order by due_at desc, id desc limit (select most_earlier from span)
  )
)
select dated.type, at, title, id, (
    select json_group_array(json_object('id', contact_id, 'name', name))
    from task_contacts cross join contacts on contacts.id = contact_id
    where task_id = tasks.id and not instr(:hide, '"crm.get_contact"')
  ),
  'repeats ' || repeat,
  dated.type = 'task' and local_time(at, zone) like '% 23:59:59', at < :now
from span cross join dated cross join tasks using (id)
