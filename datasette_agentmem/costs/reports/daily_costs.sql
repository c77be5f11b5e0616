with today as (
  select date(:now, seconds || ' seconds') as day
  from _zone_offsets where starts_at <= :now order by starts_at desc limit 1
)
select day as date, session_type, cost_nanos / 1e9 as total_cost, calls, unpriced_calls,
  input_tokens, output_tokens, cached_tokens
from _cost_days
where day <= (select day from today)
  and day > (
    select date(day, -cast(coalesce(nullif(:days, ''), 30) as integer) || ' days') from today
  )
order by day desc, session_type
limit cast(coalesce(nullif(:limit, ''), -1) as integer)
