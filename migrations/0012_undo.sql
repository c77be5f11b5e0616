-- Undo covers every table, and imports share one ledger.

-- The row's key as a JSON array, where it is not one integer. row_id is then 0.
alter table _journal add column row_key text;

create index _journal_deletions on _journal (table_name) where action = 'delete';

-- Entries were kept only for rows with an id. Without entries of their own, the details and
-- dependencies that came with those rows would look like later additions, and keep them.
insert into _journal (name, action, table_name, row_id)
select name, 'insert', details, row_id
from (
  select 'memory_triples' as details, memory_id from memory_triples
  union all select 'memory_episodes', memory_id from memory_episodes
  union all select 'memory_procedures', memory_id from memory_procedures
  union all select 'memory_errors', memory_id from memory_errors
  union all select 'memory_projects', memory_id from memory_projects
  union all select 'memory_entities', memory_id from memory_entities
  union all select 'memory_messages', memory_id from memory_messages
)
cross join _journal on table_name = 'memories' and row_id = memory_id and action = 'insert';

-- Only the import of an export added dependencies.
insert into _journal (name, action, table_name, row_id, row_key)
select name, 'insert', 'task_dependencies', 0, json_array(task_id, depends_on_id)
from task_dependencies
cross join _journal on table_name = 'tasks' and row_id = task_id and action = 'insert'
where name in (select 'import ' || id from imports where kind = 'export');

-- Entries other than inserts hold text, which must not outlive a memory that is forgotten.
drop trigger memories_leave_journal;

create trigger memories_leave_journal after delete on memories begin
  delete from _journal where row_id = old.id and action != 'insert' and table_name in (
    'memories', 'memory_triples', 'memory_episodes', 'memory_procedures', 'memory_errors',
    'memory_projects', 'memory_entities', 'memory_messages'
  );
end;

-- 0 for a key that speaks of this home's ids, and so is left out of an export.
alter table _import_keys add column is_portable integer not null default 1;

insert into _import_keys (key, import_id, row_id, is_portable)
select key, import_id, row_id, 0 from _export_rows where true on conflict do nothing;

drop table _export_rows;
