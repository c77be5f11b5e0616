with today as (
  select date(:now, seconds || ' seconds') as day
  from _zone_offsets where starts_at <= :now order by starts_at desc limit 1
)
select day as date, session_type, sum(cost_nanos) / 1e9 as total_cost, sum(calls) as calls,
  sum(unpriced_calls) as unpriced_calls, sum(input_tokens) as input_tokens,
  sum(output_tokens) as output_tokens, sum(cached_tokens) as cached_tokens,
  sum(saved_nanos) / 1e9 as cache_savings
from _cost_days
where day <= (select day from today)
  and day > (
    select date(day, -cast(coalesce(nullif(:days, ''), 30) as integer) || ' days') from today
  )
group by day, session_type
order by day desc, session_type
limit cast(coalesce(nullif(:limit, ''), -1) as integer)
