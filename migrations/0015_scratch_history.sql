-- The sprawl monitor reads these few rows at every tick, and must not scan the trail for them.
create index audit_log_scratch_writes on audit_log (actor)
  where operation = 'scratch.write' and event = 'applied';
