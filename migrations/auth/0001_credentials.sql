create table _state (
  key text primary key,
  value text not null
) strict, without rowid;

create table tokens (
  agent text primary key,
  hash text not null unique,
  created_at text not null
) strict, without rowid;

create table sign_ins (
  hash text primary key,
  kind text not null check (kind in ('link', 'session')),
  expires_at text not null
) strict, without rowid;
