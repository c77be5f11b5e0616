select id, subject, predicate, object, occurred_at as held_from,
  nullif(min(coalesce(superseded_at, '~'), coalesce(expires_at, '~')), '~') as held_until, source
from memory_triples cross join memories on id = memory_id
where (not private or :reader in (agent, 'owner'))
  and (trim(:name) = '' or trim(:name) collate nocase in (subject, object))
order by subject collate nocase, predicate, occurred_at desc, id desc
limit cast(coalesce(nullif(:limit, ''), -1) as integer)
