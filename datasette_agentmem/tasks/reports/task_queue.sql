with line as (
  select *, status = 'doing' and coalesce(lease_expires_at <= :now, false) as lapsed, (
    select awaited.id || ', which is ' || awaited.status
    from task_dependencies join tasks as awaited on awaited.id = depends_on_id
    where task_id = tasks.id and awaited.status != 'done'
    order by awaited.status in ('failed', 'cancelled') desc, awaited.id limit 1
  ) as awaited
  from tasks where status in ('open', 'doing')
  union all
  select *, false, null from tasks where status = 'failed'
),
judged as (
  select *, case
    when status = 'failed' or (lapsed and attempts >= max_attempts) then 'failed'
    when status = 'doing' and not lapsed then 'doing'
    when awaited like '%failed' or awaited like '%cancelled' then 'blocked'
    when awaited is not null or not_before_at > :now then 'waiting'
    else 'ready'
  end as state
  from line
)
select id, title, state, priority, skill, type, project, due_at, case
    when lapsed then 'the lease of ' || coalesce(claimed_by, 'a worker') || ' ended with no report'
    when state = 'failed' then 'failed' || coalesce(': ' || substr(error, 1, 200), '')
    when state = 'doing' then 'held by ' || claimed_by || ' until ' || lease_expires_at
    when awaited is not null then 'waits for task ' || awaited
    when state = 'waiting' then 'not before ' || not_before_at
    else 'last attempt: ' || substr(error, 1, 200)
  end as note, attempts, created_at
from judged
order by priority, created_at, id
