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
(1, '0001_credentials', '2026-12-25T11:18:41Z');
insert into "_state" ("key", "value") values
('forgetting_key', '526075e4fda03365cf2d7a6ea59f1ae0b913aceab2e40108'),
('sharing_key', '40c82d3b3b1285ba881c77d6781dc59e447caa5f65f9c4ec');
insert into "tokens" ("agent", "hash", "created_at") values
('remote', '1c97d255e9f2593e391420384db96a1d0213c528bbf0b958301f05c49686c179', '2026-12-25T11:18:42Z');
commit;
