with queue as not materialized (select * from ({task_queue})),
-- In a join, SQLite skips the sorting of the queue.
placed as materialized (
  select id, priority, created_at, iif(due_at < :now, state != 'failed', false) as overdue,
    case state when 'doing' then 2 when 'ready' then 3 when 'waiting' then 5 else 4 end as place
  from queue cross join most
),
task_sections (place, section) as (
  values (1, 'overdue'), (2, 'doing'), (3, 'next'), (4, 'stuck'), (5, 'later')
),
-- Only the first tasks of each section go further, since numbering a long queue is slow.
firsts as materialized (
  select place, section, (
      select count(*) from placed where iif(s.place = 1, overdue, place = s.place)
    ) as total, (
      select json_group_array(id) from (
        select id from placed where iif(s.place = 1, overdue, place = s.place)
        order by priority, created_at, id limit (select n from most)
      )
    ) as ids
  from task_sections as s
)
select place, section, queue.id, title, state, priority, skill, note, due_at, created_at, total
from firsts cross join json_each(ids) cross join queue on queue.id = value
