select id, error_type, count, last_seen, substr(text, 1, 300) as text, agent, project
from memory_errors cross join memories on id = memory_id
where resolved_at is null and count >= cast(coalesce(nullif(:min_count, ''), 1) as integer)
  and (not private or :reader in (agent, 'owner'))
  and coalesce(superseded_at, '~') > :now and coalesce(expires_at, '~') > :now
order by count desc, last_seen desc, id
limit cast(coalesce(nullif(:limit, ''), -1) as integer)
