with spans as (
  select period, agent, limit_nanos, date(today, 'start of ' || period) as starts_on,
    date(today, 'start of ' || period, '+1 ' || period) as resets_on
  from budgets, (
    select date(:now, seconds || ' seconds') as today
    from _zone_offsets where starts_at <= :now order by starts_at desc limit 1
  )
  where agent = '*' or :reader in ('', 'owner', agent)
),
used as (
  select spans.*, coalesce(sum(cost_nanos), 0) as spent_nanos,
    coalesce(sum(unpriced_calls), 0) as unpriced_calls
  from spans left join _cost_days
    on day >= starts_on and day < resets_on and spans.agent in ('*', _cost_days.agent)
  group by period, spans.agent
)
select period, agent, case
    when spent_nanos >= limit_nanos then 'exceeded'
    when spent_nanos >= 0.8 * limit_nanos then 'warning'
    else 'ok'
  end as status,
  limit_nanos / 1e9 as limit_usd, spent_nanos / 1e9 as spent_usd,
  max(0, limit_nanos - spent_nanos) / 1e9 as remaining_usd, unpriced_calls, resets_on
from used
order by period, agent
