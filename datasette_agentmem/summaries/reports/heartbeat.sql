with most (n) as (select cast(coalesce(nullif(:limit, ''), 10) as integer)),
queue as not materialized (select * from ({task_queue})),
-- In a join, SQLite skips the sorting of the queue.
placed as materialized (
  select id, priority, created_at, iif(due_at < :now, state != 'failed', false) as overdue,
    case state when 'doing' then 2 when 'ready' then 3 when 'waiting' then 5 else 4 end as place
  from queue cross join most where :hide not like '%tasks%'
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
),
everything (place, section, id, title, status, priority, skill, note, at, rank) as (
  select place, section, queue.id, title, state, priority, skill, note, due_at, created_at
  from firsts cross join json_each(ids) cross join queue on queue.id = value
  union all
  select 6, 'proposals', id, json_extract(effect, '$.summary'),
    iif(state = 'pending' and expires_at <= :now, 'expired', state), null, null, note,
    coalesce(decided_at, created_at), -number
  from proposals
  where :reader in ('', 'owner', agent) and coalesce(decided_at, expires_at) >= strftime(
    '%Y-%m-%dT%H:%M:%SZ', :now, -cast(coalesce(nullif(:days, ''), 3) as integer) || ' days'
  )
  union all
  select 7, 'health', null,
    name || iif(count(*) over (partition by name) > 1, ' of ' || agent, ''),
    status, null, null, detail, checked_at,
    (status = 'ok') * 2 + (status = 'warning')
  from ({system_health}) where :hide not like '%health%'
  union all
  select 8, 'budgets', null, iif(period = 'day', 'Daily', 'Monthly') || ' budget'
      || iif(agent = '*', '', ' of ' || agent),
    status, null, null, printf('$%.2f of $%.2f', spent_usd, limit_usd)
      || iif(unpriced_calls, ', and ' || unpriced_calls || ' unpriced', ''),
    null, remaining_usd
  from ({budget_status}) where :hide not like '%costs%'
),
numbered as (
  select *, coalesce(
      (select total from firsts where place = everything.place), count(*) over (partition by place)
    ) as total,
    row_number() over (partition by place order by priority, rank, id, title) as number
  from everything
)
select section, id, title, status, priority, skill, note, at, total
from numbered
where number <= (select n from most)
order by place, number
