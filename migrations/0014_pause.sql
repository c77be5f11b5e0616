-- The owner's switch that stops an agent, whatever its scopes and the policy say.

alter table agents add column paused_at text
  constraint "paused_at is a UTC time like 2026-03-01T20:30:00Z"
  check (paused_at is strftime('%Y-%m-%dT%H:%M:%SZ', paused_at, '+0 days'));
