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
(1, '0001_credentials', '2026-12-25T11:44:23Z');
insert into "_state" ("key", "value") values
('forgetting_key', '821756bee17c5f27c88b79b9863e8bc2ed8a95d3e5e7310d'),
('sharing_key', 'b43f2cee4ec39986a175724bf8215139511fd0b0d3140d8f');
insert into "tokens" ("agent", "hash", "created_at") values
('remote', '044c42fbc754231bf14495290f4fb59a9f80351eb8d0f4fbeaae8c3786658af2', '2026-12-25T11:44:23Z');
commit;
