with by_words as materialized (
  select rowid as id, bm25(contacts_fts, 8, 4, 4, 2, 1, 2, 2) as rank
  from contacts_fts where contacts_fts match every_prefix(:search_term)
),
by_phone as materialized (
  {by_phone}
),
found as (
  select id, -1000 as rank from by_phone
  union all
  select id, rank from by_words where id not in by_phone
  union all
  -- When no contact has the words, try the text as part of a word.
  select id, 0 from ({inside_words})
  where not exists (select 1 from by_words) and not exists (select 1 from by_phone)
),
narrowed as (
  select found.id, rank, name, relationship_strength, company, location, emails, tags, deceased, (
    select max(occurred_at) from interactions where contact_id = found.id and occurred_at <= :now
  ) as last_contacted_at
  from found
  join contacts on contacts.id = found.id
  join _contact_summaries on contact_id = found.id
  where (:tags = '' or has_tags(tags, :tags))
    and (:location = '' or in_place(:location, (select json_group_object(alias, place) from place_aliases),
      location, address, iif(location is null, tags, null)))
)
select id, name, relationship_strength, last_contacted_at,
  cast(julianday(:now) - julianday(last_contacted_at) as integer) as days_since_contact,
  company, location, emails, tags, count(*) over () as matched
from narrowed
where :days_threshold = '' or not deceased and coalesce(last_contacted_at, '')
  < strftime('%Y-%m-%dT%H:%M:%SZ', :now, -cast(:days_threshold as integer) || ' days')
order by rank, relationship_strength desc, id
limit cast(coalesce(nullif(:limit, ''), -1) as integer)
