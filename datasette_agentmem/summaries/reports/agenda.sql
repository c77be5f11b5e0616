with today as materialized (
  select value as zone, date(local_time(:now, value)) as day,
    min(max(cast(coalesce(nullif(:days, ''), 7) as integer), 1), 366) as days
  from _state where key = 'timezone'
),
-- Each part returns at most `most` rows within the span, and `most_earlier` overdue rows before it.
span as materialized (
  select zone, day as first_day, days,
    iif(:overdue = '', utc_time(day, zone), :now) as starts_at,
    utc_time(date(day, days || ' days'), zone) as ends_at,
    cast(coalesce(nullif(:limit, ''), -1) as integer) as most,
    iif(:overdue = '', {most_earlier}, 0) as most_earlier
  from today
),
everything (type, at, title, id, people, note, all_day, overdue) as (
{parts}
)
select iif(all_day, date(local_time(at, zone)), substr(local_time(at, zone), 1, 16)) as local,
  type, title, {people} as people, note, overdue, at, id
from span cross join everything
order by date(local_time(at, zone)), type != 'birthday', at, type, id
limit (select most from span)
