pragma application_id = 1095583053;
pragma user_version = 0;
begin;
CREATE TABLE schema_migrations (version integer primary key, name text not null, applied_at text not null) strict;
CREATE TABLE _state (
  key text primary key,
  value text not null
) strict, without rowid;
CREATE TABLE tokens (
  agent text primary key,
  hash text not null unique,
  created_at text not null
) strict, without rowid;
CREATE TABLE sign_ins (
  hash text primary key,
  kind text not null check (kind in ('link', 'session')),
  expires_at text not null
) strict, without rowid;
insert into "schema_migrations" ("version", "name", "applied_at") values
(1, '0001_credentials', '2026-12-30T02:27:14Z');
insert into "_state" ("key", "value") values
('forgetting_key', 'c57e1bae1dcad12f730dc46d97d781a7de007d6ba691b46e'),
('sharing_key', 'dba6f21dbbcb2fb5d2d9af72ce7c907c35e72cf2849125a7');
insert into "tokens" ("agent", "hash", "created_at") values
('remote', 'b5d78aad89e6b9c0f93f66f1f8ec55f35688f197c4e14c994f5fe53e0ce3dd41', '2026-12-30T02:27:14Z');
commit;
