select id, text as name, status, priority, description, blockers
from memory_projects cross join memories on id = memory_id
where status in ('active', 'blocked') and (not private or :reader in (agent, 'owner'))
  and coalesce(superseded_at, '~') > :now and coalesce(expires_at, '~') > :now
order by priority, id
limit cast(coalesce(nullif(:limit, ''), -1) as integer)
