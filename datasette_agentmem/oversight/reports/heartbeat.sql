select 6, 'proposals', id, json_extract(effect, '$.summary'),
  iif(state = 'pending' and expires_at <= :now, 'expired', state), null, null,
  -- A canned query may be shared, and a note may quote anything.
  iif(:reader = 'owner' or (:reader = agent and state != 'failed'), note, null),
  coalesce(decided_at, created_at), -number, null
from proposals
where :reader in ('', 'owner', agent) and coalesce(decided_at, expires_at) >= strftime(
  '%Y-%m-%dT%H:%M:%SZ', :now, -cast(coalesce(nullif(:days, ''), 3) as integer) || ' days'
)
