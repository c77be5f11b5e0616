select * from (
  select name,
    iif(strftime('%s', :now) - strftime('%s', checked_at) > 2 * every_seconds, 'silent', status)
      as status,
    detail, agent, checked_at, changed_at, every_seconds
  from health_checks
  union all
  select 'upkeep: ' || name, 'failing', 'The owner can run `agentmem doctor` to see why.', 'owner',
    ran_at, coalesce(succeeded_at, ran_at), 60
  from _jobs where error is not null
)
order by status = 'ok', status = 'warning', name, agent
