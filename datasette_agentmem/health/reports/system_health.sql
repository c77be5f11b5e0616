select * from (
  select name,
    iif(strftime('%s', :now) - strftime('%s', checked_at) > 2 * every_seconds, 'silent', status)
      as status,
    detail, agent, checked_at, changed_at, every_seconds
  from health_checks
)
order by status = 'ok', status = 'warning', name, agent
