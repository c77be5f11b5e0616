with tagged as (
  select id, name, relationship_strength, company, location, emails, tags, (
    select max(occurred_at) from interactions where contact_id = contacts.id and occurred_at <= :now
  ) as last_contacted_at
  from _contact_summaries join contacts on id = contact_id
  where (:tags = '' or has_tags(tags, :tags))
    and (:location = '' or in_place(:location, (select json_group_object(alias, place) from place_aliases),
      location, address, iif(location is null, tags, null)))
)
select id, name, relationship_strength, last_contacted_at,
  cast(julianday(:now) - julianday(last_contacted_at) as integer) as days_since_contact,
  company, location, emails, tags, count(*) over () as matched
from tagged
where :days_threshold = '' or coalesce(last_contacted_at, '')
  < strftime('%Y-%m-%dT%H:%M:%SZ', :now, -cast(:days_threshold as integer) || ' days')
order by relationship_strength desc, last_contacted_at, id
limit cast(coalesce(nullif(:limit, ''), -1) as integer)
