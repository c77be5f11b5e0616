-- Links to one canned query each, for people with no account. The key that signs them is not here.

create table shares (
  id integer primary key autoincrement,
  query text not null,
  params text not null default '{}' check (json_type(params) = 'object'),
  note text,
  -- So that a restored home, which may use an id again, does not revive another share's link.
  salt text not null default (lower(hex(randomblob(8)))),
  created_at text not null
    constraint "created_at is a UTC time like 2026-03-01T20:30:00Z"
    check (created_at is strftime('%Y-%m-%dT%H:%M:%SZ', created_at, '+0 days')),
  expires_at text not null
    constraint "expires_at is a UTC time like 2026-03-01T20:30:00Z"
    check (expires_at is strftime('%Y-%m-%dT%H:%M:%SZ', expires_at, '+0 days')),
  revoked_at text
    constraint "revoked_at is a UTC time like 2026-03-01T20:30:00Z"
    check (revoked_at is strftime('%Y-%m-%dT%H:%M:%SZ', revoked_at, '+0 days'))
) strict;
