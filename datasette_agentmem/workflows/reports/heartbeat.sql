with queue as materialized (select * from ({task_queue}) where :hide not like '%tasks%'),
everything (place, section, id, title, status, priority, skill, note, at, rank) as (
  select 1, 'overdue', id, title, state, priority, skill, note, due_at, created_at
  from queue where due_at < :now and state != 'failed'
  union all
  select 2, 'doing', id, title, state, priority, skill, note, due_at, created_at
  from queue where state = 'doing'
  union all
  select 3, 'next', id, title, state, priority, skill, note, due_at, created_at
  from queue where state = 'ready'
  union all
  select 4, 'stuck', id, title, state, priority, skill, note, due_at, created_at
  from queue where state in ('failed', 'blocked')
  union all
  select 5, 'later', id, title, state, priority, skill, note, due_at, created_at
  from queue where state = 'waiting'
  union all
  select 6, 'proposals', id, json_extract(effect, '$.summary'),
    iif(state = 'pending' and expires_at <= :now, 'expired', state), null, null, note,
    coalesce(decided_at, created_at), -number
  from proposals
  where :reader in ('', 'owner', agent) and coalesce(decided_at, expires_at) >= strftime(
    '%Y-%m-%dT%H:%M:%SZ', :now, -cast(coalesce(nullif(:days, ''), 3) as integer) || ' days'
  )
  union all
  select 7, 'health', null, name, status, null, null, detail, checked_at,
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
  select *, count(*) over (partition by place) as total,
    row_number() over (partition by place order by priority, rank, id, title) as number
  from everything
)
select section, id, title, status, priority, skill, note, at, total
from numbered
where number <= cast(coalesce(nullif(:limit, ''), 10) as integer)
order by place, number
