-- An id that was merged away stands for the contact that it went into.
with recursive merged (id) as (
  select cast(nullif(:contact_id, '') as integer)
  union select contact_id from merged join _merged_contacts on merged_id = id
),
named as (
  select contact_id from contact_emails where email = trim(:contact_email)
  union
  select id from contacts where id in merged
),
latest as (
  select id from interactions where contact_id in named
  union all
  -- With nobody named, everyone's.
  select id from (
    select id from interactions where trim(:contact_email) = '' and :contact_id = ''
    order by occurred_at desc, id desc
    limit cast(coalesce(nullif(:limit, ''), 20) as integer)
  )
)
select interactions.id, occurred_at, type, name, subject, summary, contact_id,
  count(*) over () as matched
from latest
join interactions on interactions.id = latest.id
join contacts on contacts.id = contact_id
order by occurred_at desc, interactions.id desc
limit cast(coalesce(nullif(:limit, ''), 20) as integer)
