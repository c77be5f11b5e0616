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
(1, '0001_credentials', '2026-12-25T11:57:53Z');
insert into "_state" ("key", "value") values
('forgetting_key', '79abf4afdf40805890cd50d05cda2ae69cc2fdaa17139dff'),
('sharing_key', 'd944fc203bd9ea56b2c1534684a4203f2b0a7014fe6abbed');
insert into "tokens" ("agent", "hash", "created_at") values
('remote', '530c4825853f08ddb693482632a62595711436930c7fbd3008bd326f60b40605', '2026-12-25T11:57:53Z');
commit;
