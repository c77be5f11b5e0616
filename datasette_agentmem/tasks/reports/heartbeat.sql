-- Only a few tasks are read: the first of each section, and those whose row in _task_line may be
-- out of date. Each total is the stored count, corrected for those few tasks.
with recursive doomed (id) as ({doomed}),
unsettled (id) as materialized ({unsettled}),
reminding as not materialized (
  select id, priority, created_at from tasks indexed by tasks_by_reminder
  where status in ('open', 'doing') and remind_at <= :now
),
settled as not materialized (select * from _task_line where id not in unsettled),
task_sections (place, section) as (
  values (0, 'reminders'), (1, 'overdue'), (2, 'doing'), (3, 'next'), (4, 'stuck'), (5, 'later')
),
looked_at (id) as materialized (
  select id from unsettled
  union select value from task_sections as s, json_each((
    select json_group_array(id) from (
      select id from settled where state = s.section
      order by priority, created_at, id limit (select n from most)
    )
  ))
  union select id from (
    select id from settled where is_overdue
    order by priority, created_at, id limit (select n from most)
  )
  union select id from (
    select id from reminding where +id not in unsettled
    order by priority, created_at, id limit (select n from most)
  )
),
queue as materialized ({task_queue}),
placed as materialized (
  select place, section, queue.* from queue cross join task_sections
  where case section
    when 'reminders' then remind_at <= :now and state != 'failed'
    when 'overdue' then due_at < :now and state != 'failed'
    else section = case state
      when 'doing' then 'doing' when 'ready' then 'next' when 'waiting' then 'later' else 'stuck'
    end
  end
),
totals as materialized (
  select section, count(*) + iif(
    section = 'reminders',
    (select count(*) from reminding where +id not in looked_at),
    coalesce((select total from _task_counts where state = section), 0) - (
      select count(*) from looked_at cross join _task_line using (id)
      where iif(section = 'overdue', is_overdue, _task_line.state = section)
    )
  ) as total
  from placed group by section
)
select place, section, id, title, state, priority, skill, note,
  iif(section = 'reminders', remind_at, due_at), created_at, total
from placed cross join totals using (section)
