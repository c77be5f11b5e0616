with current as not materialized (
  select id, substr(text, 1, 300) as text, iif(kind in ('project', 'entity'), null, project) as project
  from memories
  where (not private or :reader in (agent, 'owner'))
    and coalesce(superseded_at, '~') > :now and coalesce(expires_at, '~') > :now
)
select newer.id, newer.text, older.id as other_id, older.text as other_text, similarity, conflict
from _similar_memories
cross join current as newer on newer.id = memory_id
cross join current as older on older.id = other_id
where not dismissed and newer.project is older.project collate nocase
order by conflict desc, similarity desc, memory_id desc, other_id
limit cast(coalesce(nullif(:limit, ''), -1) as integer)
