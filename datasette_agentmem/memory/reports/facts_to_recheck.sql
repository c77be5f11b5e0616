select id, substr(text, 1, 300) as text, round(current, 2) as confidence, confirmed_at, category,
  importance
from (
  select *, {confidence} as current
  from memories join _decay on memory_id = id
  where kind = 'fact' and kind != 'message' and half_life_days is not null
    and (not private or :reader in (agent, 'owner'))
    and coalesce(superseded_at, '~') > :now and coalesce(expires_at, '~') > :now
)
where current * 100 < cast(coalesce(nullif(:below_percent, ''), 50) as real)
order by importance desc, current, id
limit cast(coalesce(nullif(:limit, ''), -1) as integer)
