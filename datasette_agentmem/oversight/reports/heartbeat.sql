select 6, 'proposals', id,
  case
    when :reader = 'owner' then owners_title(effect, summary)
    when :reader = '' and operation = 'approvals.request' then 'Asks before an action of its own'
    else json_extract(effect, '$.summary')
  end,
  case
    when undone_at is not null then 'undone'
    when state = 'pending' and expires_at <= :now then 'expired'
    else state
  end, null, null,
  -- Notes are hidden from the canned query, which can be shared, because they can quote anything.
  iif(:reader = 'owner' or (:reader = agent and state != 'failed'), note, null),
  coalesce(undone_at, decided_at, created_at), -number, null
from proposals left join _undoable on proposal_id = id
where :reader in ('', 'owner', agent) and coalesce(undone_at, decided_at, expires_at) >= strftime(
  '%Y-%m-%dT%H:%M:%SZ', :now, -cast(coalesce(nullif(:days, ''), 3) as integer) || ' days'
)
