-- What upkeep remembers between runs, and the outbox of alerts.

create table _jobs (
  name text primary key,
  ran_at text not null,
  succeeded_at text,
  -- Null if the last run went well.
  error text
) strict, without rowid;

insert into _state (key, value) values ('backed_up_at', null), ('cold_checked_on', null);

-- The conditions that hold and have been announced. One that ends may be announced again.
create table _announced (
  topic text not null,
  key text not null,
  primary key (topic, key)
) strict, without rowid;

-- One row for each alert and destination, until it has been delivered.
create table _outbox (
  id integer primary key autoincrement,
  -- A hash of the URL, which holds a secret.
  destination text not null,
  title text not null,
  body text not null,
  created_at text not null,
  attempts integer not null default 0,
  next_attempt_at text not null
) strict;

-- By this, an imported task is known again under another id.
create index tasks_by_creation on tasks (created_at, title);
