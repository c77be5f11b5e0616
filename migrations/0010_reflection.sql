-- Reflection: its cycles, how far it has read, and what it has suggested.

create table reflections (
  id integer primary key autoincrement,
  created_at text not null
    constraint "created_at is a UTC time like 2026-03-01T20:30:00Z"
    check (created_at is strftime('%Y-%m-%dT%H:%M:%SZ', created_at, '+0 days')),
  agent text not null,
  messages integer not null,
  commits integer not null,
  kept integer not null,
  dropped integer not null,
  -- How many were dropped for each reason.
  reasons text not null default '{}' check (json_type(reasons) = 'object'),
  suggested integer not null,
  set_aside integer not null,
  undone_at text
    constraint "undone_at is a UTC time like 2026-03-01T20:30:00Z"
    check (undone_at is strftime('%Y-%m-%dT%H:%M:%SZ', undone_at, '+0 days'))
) strict;

-- The last message that has been reflected on. '' is the lane of shared messages, and an agent's
-- name that of its private ones.
create table _reflection_cursors (
  lane text primary key,
  message_id integer not null default 0,
  -- The number of the last rejected cycle that message_id already accounts for.
  settled_proposal integer not null default 0
) strict, without rowid;

create index _memory_index_private on _memory_index (private_to, memory_id)
  where private_to is not null;

-- Messages behind the cursor that a model has yet to get through.
create table _reflection_debts (
  message_id integer primary key,
  failures integer not null
) strict;

create table _reflected_commits (
  sha text primary key
) strict, without rowid;

create table suggestions (
  id integer primary key autoincrement,
  title text not null,
  body text not null,
  created_at text not null
    constraint "created_at is a UTC time like 2026-03-01T20:30:00Z"
    check (created_at is strftime('%Y-%m-%dT%H:%M:%SZ', created_at, '+0 days')),
  -- The dedupe key of its task, and the mark by which its issue is found again.
  key text not null unique,
  proposed_at text
    constraint "proposed_at is a UTC time like 2026-03-01T20:30:00Z"
    check (proposed_at is strftime('%Y-%m-%dT%H:%M:%SZ', proposed_at, '+0 days'))
) strict;

-- A row is here only once the owner has approved this very text.
create table github_issues (
  key text primary key,
  repository text not null,
  title text not null,
  body text not null,
  url text,
  approved_at text not null
    constraint "approved_at is a UTC time like 2026-03-01T20:30:00Z"
    check (approved_at is strftime('%Y-%m-%dT%H:%M:%SZ', approved_at, '+0 days')),
  attempted_at text
    constraint "attempted_at is a UTC time like 2026-03-01T20:30:00Z"
    check (attempted_at is strftime('%Y-%m-%dT%H:%M:%SZ', attempted_at, '+0 days'))
) strict;
