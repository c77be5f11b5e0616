with wanted as not materialized (
  select contact_id, strength, last_at, next_at, keep_in_touch_days,
    strftime('%Y-%m-%dT%H:%M:%SZ', :now,
      -cast(coalesce(nullif(:days_threshold, ''), 60) as integer) || ' days') as cold_before,
    -- A person's own interval applies unless the question names one.
    keep_in_touch_days is not null and :days_threshold = '' as is_personal
  from _contact_summaries
  where snoozed_until <= :now and (:tags = '' or has_tags(tags, :tags))
    and (:location = '' or (
      select in_place(:location, (select json_group_object(alias, place) from place_aliases),
        location, address, iif(location is null, tags, null))
      from contacts where id = contact_id
    ))
),
-- Naming each strength lets the index jump over the warm contacts between the cold ones.
summarised as (
  select contact_id, strength, last_at from wanted
  where strength in (10, 9, 8, 7, 6, 5, 4, 3, 2, 1) and last_at < cold_before and next_at > :now
    and not is_personal
  order by strength desc, last_at, contact_id
  limit iif(:limit = '', -1, max(100, cast(:limit as integer)))
),
-- The few whose summaries were made for another time or interval are looked up instead.
looked_up as (
  select contact_id, strength, cold_before, coalesce((
    select max(occurred_at) from interactions
    where contact_id = outdated.contact_id and occurred_at <= :now
  ), '') as last_at
  from (
    select contact_id, strength, cold_before from wanted where next_at <= cold_before
      and not is_personal
    union all
    select contact_id, strength, cold_before from wanted where last_at > :now and not is_personal
    union all
    select contact_id, strength, strftime('%Y-%m-%dT%H:%M:%SZ', :now, -keep_in_touch_days || ' days')
    from wanted where keep_in_touch_days > 0 and is_personal
  ) as outdated
),
-- More than are shown, so that they can be counted up to 100.
counted as materialized (
  select contact_id, strength, last_at from summarised
  union all
  select contact_id, strength, last_at from looked_up where last_at < cold_before
  order by strength desc, last_at, contact_id
  limit iif(:limit = '', -1, max(100, cast(:limit as integer)))
),
cold as (
  select contact_id, strength, last_at from counted
  order by strength desc, last_at, contact_id
  limit cast(coalesce(nullif(:limit, ''), -1) as integer)
)
select id, name, relationship_strength,
  nullif(cold.last_at, '') as last_contacted_at,
  cast(julianday(:now) - julianday(cold.last_at) as integer) as days_since_contact,
  company, location, emails, tags, (select count(*) from counted) as matched
from cold
cross join contacts on id = cold.contact_id
cross join _contact_summaries as summary on summary.contact_id = id
order by cold.strength desc, cold.last_at, cold.contact_id
