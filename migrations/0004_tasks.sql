-- The task queue, which is also the to-do list, and the agents' health checks.

create table tasks (
  id integer primary key autoincrement,
  title text not null check (trim(title) != ''),
  status text not null default 'open'
    check (status in ('open', 'doing', 'done', 'failed', 'cancelled')),
  priority integer not null default 5 check (priority between 1 and 10),
  type text collate nocase,
  skill text collate nocase,
  project text collate nocase,
  due_at text
    constraint "due_at is a UTC time like 2026-03-01T20:30:00Z"
    check (due_at is strftime('%Y-%m-%dT%H:%M:%SZ', due_at, '+0 days')),
  not_before_at text
    constraint "not_before_at is a UTC time like 2026-03-01T20:30:00Z"
    check (not_before_at is strftime('%Y-%m-%dT%H:%M:%SZ', not_before_at, '+0 days')),
  payload text check (payload is null or json_valid(payload)),
  result text check (result is null or json_valid(result)),
  error text,
  attempts integer not null default 0 check (attempts >= 0),
  max_attempts integer not null default 5 check (max_attempts >= 1),
  dedupe_key text,
  agent text not null default 'owner',
  created_at text not null default (strftime('%Y-%m-%dT%H:%M:%SZ', 'now'))
    constraint "created_at is a UTC time like 2026-03-01T20:30:00Z"
    check (created_at is strftime('%Y-%m-%dT%H:%M:%SZ', created_at, '+0 days')),
  claimed_by text,
  started_at text
    constraint "started_at is a UTC time like 2026-03-01T20:30:00Z"
    check (started_at is strftime('%Y-%m-%dT%H:%M:%SZ', started_at, '+0 days')),
  finished_at text
    constraint "finished_at is a UTC time like 2026-03-01T20:30:00Z"
    check (finished_at is strftime('%Y-%m-%dT%H:%M:%SZ', finished_at, '+0 days')),
  -- These say something only while the status is 'doing'. A lease may be as short as a second,
  -- so its end is kept in Unix milliseconds; lease_expires_at is that, rounded up.
  lease text,
  lease_expires_ms integer,
  lease_expires_at text generated always as (
    strftime('%Y-%m-%dT%H:%M:%SZ', (lease_expires_ms + 999) / 1000, 'unixepoch')
  )
) strict;

-- Finished tasks leave these indexes, so a claim costs the same however many there are.
-- They hold not_before_at so that a claim passes over scheduled tasks without reading them.
create index tasks_in_line on tasks (priority, created_at, id, not_before_at)
  where status in ('open', 'doing');
create index tasks_in_line_by_type on tasks (type, priority, created_at, id, not_before_at)
  where status in ('open', 'doing') and type is not null;
create index tasks_in_line_by_skill on tasks (skill, priority, created_at, id, not_before_at)
  where status in ('open', 'doing') and skill is not null;
create index tasks_in_line_by_project on tasks (project, priority, created_at, id, not_before_at)
  where status in ('open', 'doing') and project is not null;
create index tasks_failed on tasks (id) where status = 'failed';
create index tasks_cancelled on tasks (id) where status = 'cancelled';
create unique index tasks_by_dedupe_key on tasks (dedupe_key) where dedupe_key is not null;

-- A status that is set by hand brings back no old lease, and keeps finished_at true.
create trigger tasks_moved_by_hand after update of status on tasks
when new.status != old.status and (
  (new.status = 'doing' and new.lease = old.lease)
  or (new.status in ('open', 'doing')) != (new.finished_at is null)
)
begin
  update tasks set
    lease = iif(lease = old.lease, null, lease),
    lease_expires_ms = iif(lease = old.lease, null, lease_expires_ms),
    finished_at = iif(
      status in ('open', 'doing'), null, strftime('%Y-%m-%dT%H:%M:%SZ', 'now')
    )
  where id = new.id;
end;

create table task_dependencies (
  task_id integer not null references tasks (id) on delete cascade,
  depends_on_id integer not null references tasks (id) on delete cascade,
  primary key (task_id, depends_on_id)
) strict, without rowid;

create index task_dependencies_by_prerequisite on task_dependencies (depends_on_id);

create trigger task_dependencies_inserted after insert on task_dependencies
when new.task_id = new.depends_on_id
  or exists (select 1 from task_dependencies where depends_on_id = new.task_id)
begin
  select raise(abort, 'a task cannot wait for itself, directly or through others')
  where new.task_id in (
    with recursive awaited (id) as (
      select new.depends_on_id
      union select depends_on_id from task_dependencies join awaited on task_id = id
    )
    select id from awaited
  );
end;

create trigger task_dependencies_updated before update on task_dependencies begin
  select raise(abort, 'delete this dependency, and add the new one');
end;

create view actions as
select id, title, status, priority, skill, type, project, due_at, not_before_at, claimed_by,
  attempts, error, created_at
from tasks;

create table health_checks (
  agent text not null,
  name text not null collate nocase check (trim(name) != ''),
  status text not null check (status in ('ok', 'warning', 'failing')),
  detail text,
  -- How often it is expected. After twice this long without a word, it is silent.
  every_seconds integer not null default 86400 check (every_seconds > 0),
  checked_at text not null
    constraint "checked_at is a UTC time like 2026-03-01T20:30:00Z"
    check (checked_at is strftime('%Y-%m-%dT%H:%M:%SZ', checked_at, '+0 days')),
  -- When it took on this status.
  changed_at text not null
    constraint "changed_at is a UTC time like 2026-03-01T20:30:00Z"
    check (changed_at is strftime('%Y-%m-%dT%H:%M:%SZ', changed_at, '+0 days')),
  primary key (agent, name)
) strict;
