with wanted as not materialized (
  select contact_id, strength, last_at, next_at,
    strftime('%Y-%m-%dT%H:%M:%SZ', :now,
      -cast(coalesce(nullif(:days_threshold, ''), 60) as integer) || ' days') as cold_before
  from _contact_summaries
  where (:tags = '' or has_tags(tags, :tags))
    and (:location = '' or in_place((select location from contacts where id = contact_id), :location))
),
-- Naming each strength lets the index jump over the warm contacts between the cold ones.
summarised as (
  select contact_id, strength, last_at from wanted
  where strength in (10, 9, 8, 7, 6, 5, 4, 3, 2, 1) and last_at < cold_before and next_at > :now
  order by strength desc, last_at, contact_id
  limit cast(coalesce(nullif(:limit, ''), -1) as integer)
),
-- The few whose summaries were made for another time are looked up instead.
looked_up as (
  select contact_id, strength, cold_before, coalesce((
    select max(occurred_at) from interactions
    where contact_id = outdated.contact_id and occurred_at <= :now
  ), '') as last_at
  from (
    select contact_id, strength, cold_before from wanted where next_at <= cold_before
    union all
    select contact_id, strength, cold_before from wanted where last_at > :now
  ) as outdated
),
cold as (
  select contact_id, strength, last_at from summarised
  union all
  select contact_id, strength, last_at from looked_up where last_at < cold_before
  order by strength desc, last_at, contact_id
  limit cast(coalesce(nullif(:limit, ''), -1) as integer)
)
select id, name, relationship_strength,
  nullif(cold.last_at, '') as last_contacted_at,
  cast(julianday(:now) - julianday(cold.last_at) as integer) as days_since_contact,
  company, location, emails, tags
from cold
cross join contacts on id = cold.contact_id
cross join _contact_summaries as summary on summary.contact_id = id
order by cold.strength desc, cold.last_at, cold.contact_id
