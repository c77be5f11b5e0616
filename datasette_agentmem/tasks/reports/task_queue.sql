with line as (
  select * from tasks where status in ('open', 'doing')
  union all
  select * from tasks indexed by tasks_failed where status = 'failed'
),
-- Nothing is materialized, so the heartbeat pays only for the columns and rows that it uses.
awaited as not materialized (
  select task_id, id, iif(
    status = 'doing' and lease_expires_at <= :now,
    iif(attempts < max_attempts, 'open', 'failed'),
    status
  ) as standing
  from task_dependencies join tasks on id = depends_on_id where status != 'done'
)
select id, title, case
    when status = 'failed' then 'failed'
    when status = 'doing' and coalesce(lease_expires_at > :now, true) then 'doing'
    when status = 'doing' and attempts >= max_attempts then 'failed'
    else case (select max(standing in ('failed', 'cancelled')) from awaited where task_id = line.id)
      when 1 then 'blocked' when 0 then 'waiting'
      else iif(not_before_at > :now, 'waiting', 'ready')
    end
  end as state, priority, skill, type, project, due_at, case
    when status = 'failed' then 'failed' || coalesce(': ' || substr(error, 1, 200), '')
    when status = 'doing' and lease_expires_at <= :now
      then 'the lease of ' || coalesce(claimed_by, 'a worker') || ' ended with no report'
    when status = 'doing' then 'held by ' || claimed_by || ' until ' || lease_expires_at
    else coalesce(
      (
        select 'waits for task ' || id || ', which is ' || standing from awaited
        where task_id = line.id order by standing in ('failed', 'cancelled') desc, id limit 1
      ),
      iif(
        not_before_at > :now,
        'not before ' || not_before_at || coalesce('; ' || substr(error, 1, 200), ''),
        'last attempt: ' || substr(error, 1, 200)
      )
    )
  end as note, attempts, created_at
from line
order by priority, created_at, id
