with span as (
  select date(:now, seconds || ' seconds') as last_day, date(
    :now, seconds || ' seconds', (1 - cast(coalesce(nullif(:days, ''), 30) as integer)) || ' days'
  ) as first_day
  from _zone_offsets where starts_at <= :now order by starts_at desc limit 1
),
spent as (
  select case :by
      when 'day' then day when 'month' then substr(day, 1, 7) when 'agent' then agent
      when 'session_type' then session_type else model
    end as name,
    calls, unpriced_calls, input_tokens, output_tokens, cached_tokens,
    cost_nanos, saved_nanos
  from span cross join _cost_days
  where :by != 'task' and day between first_day and last_day
  union all
  select '#' || task_id || iif(:hide = '', ' ' || title, ''), 1, cost_nanos is null,
    input_tokens, output_tokens, cached_tokens, coalesce(cost_nanos, 0), saved_nanos
  from span cross join api_calls cross join tasks on tasks.id = task_id
  where :by = 'task' and occurred_at >= date(first_day, '-1 day') and date(occurred_at, (
    select seconds || ' seconds' from _zone_offsets
    where starts_at <= occurred_at order by starts_at desc limit 1
  )) between first_day and last_day
)
select name, sum(cost_nanos) / 1e9 as total_cost, sum(calls) as calls,
  sum(unpriced_calls) as unpriced_calls, sum(input_tokens) as input_tokens,
  sum(output_tokens) as output_tokens, sum(cached_tokens) as cached_tokens,
  sum(saved_nanos) / 1e9 as cache_savings
from spent
group by name
order by iif(:by in ('day', 'month'), name, total_cost) desc, name
limit cast(coalesce(nullif(:limit, ''), -1) as integer)
