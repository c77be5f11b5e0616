-- Agents, policy, proposals and the audit trail.
-- In every migration, a table whose name starts with "_" is derived or is bookkeeping.

create table _state (
  key text primary key,
  value text
) strict, without rowid;

insert into _state (key, value) values ('timezone', null), ('strict', 'off');

-- The owner's UTC offset from each moment on, so that triggers can tell local days.
create table _zone_offsets (
  starts_at text primary key,
  seconds integer not null
) strict, without rowid;

insert into _zone_offsets (starts_at, seconds) values ('', 0);

create table agents (
  name text primary key
    check (name != '' and name not glob '*[^a-z0-9_-]*' and name not in ('owner', 'root')),
  scopes text not null default '["*:write"]' check (json_type(scopes) = 'array'),
  created_at text not null default (strftime('%Y-%m-%dT%H:%M:%SZ', 'now'))
    constraint "created_at is a UTC time like 2026-03-01T20:30:00Z"
    check (created_at is strftime('%Y-%m-%dT%H:%M:%SZ', created_at, '+0 days'))
) strict;

create table policies (
  agent text not null default '*',
  operation text not null,
  decision text not null check (decision in ('allow', 'ask', 'deny')),
  primary key (agent, operation)
) strict, without rowid;

create table proposals (
  number integer primary key,
  id text not null unique,
  state text not null default 'pending' check (
    state in ('pending', 'approved', 'applied', 'rejected', 'withdrawn', 'expired', 'failed')
  ),
  agent text not null,
  operation text not null,
  reason text,
  revision integer not null default 1,
  created_at text not null
    constraint "created_at is a UTC time like 2026-03-01T20:30:00Z"
    check (created_at is strftime('%Y-%m-%dT%H:%M:%SZ', created_at, '+0 days')),
  expires_at text not null
    constraint "expires_at is a UTC time like 2026-03-01T20:30:00Z"
    check (expires_at is strftime('%Y-%m-%dT%H:%M:%SZ', expires_at, '+0 days')),
  decided_by text,
  decided_at text
    constraint "decided_at is a UTC time like 2026-03-01T20:30:00Z"
    check (decided_at is strftime('%Y-%m-%dT%H:%M:%SZ', decided_at, '+0 days')),
  note text,
  request_hash text not null,
  effect text not null,
  result text,
  fingerprint text,
  -- The rows whose content it holds, as "table:id", so that forgetting one can find it.
  mentions text not null default '[]',
  args text not null
) strict;

create unique index proposals_open on proposals (agent, request_hash)
  where state in ('pending', 'approved');
create index proposals_by_state on proposals (state, expires_at);

create table audit_log (
  id integer primary key,
  occurred_at text not null
    constraint "occurred_at is a UTC time like 2026-03-01T20:30:00Z"
    check (occurred_at is strftime('%Y-%m-%dT%H:%M:%SZ', occurred_at, '+0 days')),
  actor text not null,
  operation text not null,
  event text not null,
  proposal_id text,
  details text not null default '{}'
) strict;

create index audit_log_by_proposal on audit_log (proposal_id) where proposal_id is not null;

create trigger audit_log_no_update before update on audit_log begin
  select raise(abort, 'audit_log is append-only');
end;

create trigger audit_log_no_delete before delete on audit_log begin
  select raise(abort, 'audit_log is append-only');
end;

-- REPLACE deletes without firing delete triggers, unless recursive triggers are on.
create trigger audit_log_no_replace before insert on audit_log
when exists (select 1 from audit_log where id = new.id) begin
  select raise(abort, 'audit_log is append-only');
end;

create table _idempotency_keys (
  agent text not null,
  key text not null,
  created_at text not null,
  request_hash text not null,
  mentions text not null,
  reply text not null,
  primary key (agent, key)
) strict;
