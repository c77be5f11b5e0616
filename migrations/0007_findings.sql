-- What the sprawl monitor has noticed in the agents' scratch databases.

create table findings (
  id integer primary key autoincrement,
  agent text not null,
  kind text not null,
  -- What it is about, so that the next scan knows it again.
  topic text not null,
  message text not null,
  created_at text not null default (strftime('%Y-%m-%dT%H:%M:%SZ', 'now'))
    constraint "created_at is a UTC time like 2026-03-01T20:30:00Z"
    check (created_at is strftime('%Y-%m-%dT%H:%M:%SZ', created_at, '+0 days')),
  dismissed_at text
    constraint "dismissed_at is a UTC time like 2026-03-01T20:30:00Z"
    check (dismissed_at is strftime('%Y-%m-%dT%H:%M:%SZ', dismissed_at, '+0 days')),
  unique (agent, kind, topic)
) strict;
