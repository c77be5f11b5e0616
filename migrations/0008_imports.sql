-- Imports, and what makes them safe to repeat, resume and undo.

create table imports (
  id integer primary key autoincrement,
  path text not null,
  kind text not null,
  format text not null,
  state text not null default 'running' check (state in ('running', 'done', 'undone')),
  added integer not null default 0,
  updated integer not null default 0,
  skipped integer not null default 0,
  warnings integer not null default 0,
  new_contacts integer not null default 0,
  -- The latest mail or meeting that it read.
  newest_at text
    constraint "newest_at is a UTC time like 2026-03-01T20:30:00Z"
    check (newest_at is strftime('%Y-%m-%dT%H:%M:%SZ', newest_at, '+0 days')),
  started_at text not null
    constraint "started_at is a UTC time like 2026-03-01T20:30:00Z"
    check (started_at is strftime('%Y-%m-%dT%H:%M:%SZ', started_at, '+0 days')),
  finished_at text
    constraint "finished_at is a UTC time like 2026-03-01T20:30:00Z"
    check (finished_at is strftime('%Y-%m-%dT%H:%M:%SZ', finished_at, '+0 days')),
  reasons text not null default '{}',
  reading text not null,
  -- An interrupted import goes on from this record when it is given the same files again.
  identity text not null,
  position integer not null default 0
) strict;

create index imports_by_kind on imports (kind, newest_at) where state != 'undone';

create table _import_notes (
  import_id integer not null,
  file text not null,
  line integer not null,
  level text not null,
  message text not null
) strict;

create index _import_notes_by_import on _import_notes (import_id);

-- A hash of each record and value that has been brought in, so that none is brought in twice.
create table _import_keys (
  key blob primary key,
  import_id integer not null,
  row_id integer
) strict, without rowid;

-- The same for the records of an export, apart because these keys are not exported themselves.
create table _export_rows (
  key blob primary key,
  import_id integer not null,
  row_id integer not null
) strict, without rowid;

-- How far each file has been read, so that only what is new is read the next time.
create table _bookmarks (
  path text primary key,
  version text not null,
  format text not null,
  state text not null
) strict;

-- The changes of each import and merge, by which it can be taken back.
create table _journal (
  seq integer primary key,
  name text not null,
  action text not null check (action in ('insert', 'update', 'delete')),
  table_name text not null,
  row_id integer not null,
  before text,
  -- For an insert, only a digest of the row.
  after text
) strict;

create index _journal_by_name on _journal (name);
create index _journal_by_row on _journal (table_name, row_id, name);

-- An update's entry holds text, which must not outlive a memory that is forgotten.
create trigger memories_leave_journal after delete on memories begin
  delete from _journal where row_id = old.id and action = 'update'
    and table_name in ('memories', 'memory_errors', 'memory_procedures');
end;
