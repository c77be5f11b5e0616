with tagged as ({narrowed})
select id, name, relationship_strength, last_contacted_at,
  cast(julianday(:now) - julianday(last_contacted_at) as integer) as days_since_contact,
  company, location, emails, tags, count(*) over () as matched
from tagged
where last_contacted_at >= strftime('%Y-%m-%dT%H:%M:%SZ', :now,
  -cast(coalesce(nullif(:days_threshold, ''), 30) as integer) || ' days')
order by last_contacted_at desc, id
limit cast(coalesce(nullif(:limit, ''), -1) as integer)
