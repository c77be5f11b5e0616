select id, title, channel, status, since, cast(julianday(:now) - julianday(since) as integer) as days
from (
  select id, title, channel, status, coalesce(
    case status when 'scripted' then scripted_at when 'rendered' then rendered_at end, planned_at
  ) as since
  from content_items
  where status in ('planned', 'scripted', 'rendered') and (:channel = '' or channel = :channel)
)
where julianday(:now) - julianday(since) >= cast(coalesce(nullif(:days, ''), 7) as integer)
order by since, id
limit cast(coalesce(nullif(:limit, ''), -1) as integer)
