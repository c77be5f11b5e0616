-- Earlier values of fields, and keeping what is derived from a memory in step with it.
-- Both are done by triggers, so that they hold for Datasette's row editor and the sqlite3 shell too.

-- One row for each change to a field. The gate fills in agent for its own writes, so null is an
-- edit from outside, which only the owner can make.
create table _revisions (
  id integer primary key autoincrement,
  table_name text not null,
  row_id integer not null,
  field text not null,
  before any,
  agent text,
  created_at text not null default (strftime('%Y-%m-%dT%H:%M:%SZ', 'now'))
) strict;

create index _revisions_by_row on _revisions (table_name, row_id, field);

create view revisions as
select id, table_name, row_id, field, before, coalesce(agent, 'owner') as agent, created_at
from _revisions where before is not null;

-- Inserting here notes a change, if there was one.
create view _revise (table_name, row_id, field, before, after)
as select null, null, null, null, null where false;

create trigger _revise_run instead of insert on _revise
when new.before is not new.after collate binary begin
  insert into _revisions (table_name, row_id, field, before)
  values (new.table_name, new.row_id, new.field, new.before);
end;

create trigger tasks_revised
after update of title, priority, type, skill, project, due_at, not_before_at, payload, max_attempts
on tasks begin
  insert into _revise values
    ('tasks', old.id, 'title', old.title, new.title),
    ('tasks', old.id, 'priority', old.priority, new.priority),
    ('tasks', old.id, 'type', old.type, new.type),
    ('tasks', old.id, 'skill', old.skill, new.skill),
    ('tasks', old.id, 'project', old.project, new.project),
    ('tasks', old.id, 'due_at', old.due_at, new.due_at),
    ('tasks', old.id, 'not_before_at', old.not_before_at, new.not_before_at),
    ('tasks', old.id, 'payload', old.payload, new.payload),
    ('tasks', old.id, 'max_attempts', old.max_attempts, new.max_attempts);
end;

-- The ordinary run of a task, from open to done, loses nothing and notes nothing.
create trigger tasks_outcome_revised after update of status, result, error on tasks
when 'cancelled' in (old.status, new.status) or coalesce(old.result, old.error) is not null begin
  insert into _revise select 'tasks', old.id, 'status', old.status, new.status
  where 'cancelled' in (old.status, new.status);
  insert into _revise select 'tasks', old.id, 'result', old.result, new.result
  where old.result is not null;
  insert into _revise select 'tasks', old.id, 'error', old.error, new.error
  where old.error is not null;
end;

create trigger task_dependencies_revised after delete on task_dependencies begin
  insert into _revise select 'tasks', id, 'depends_on', old.depends_on_id, null
  from tasks where id = old.task_id;
end;

-- Who cancelled a task was only in the audit trail.
insert into _revisions (table_name, row_id, field, before, agent, created_at)
select 'tasks', tasks.id, 'status', 'open', actor, max(occurred_at)
from audit_log cross join tasks on tasks.id = json_extract(details, '$.tasks[0]')
where operation = 'tasks.cancel' and event = 'done' and status = 'cancelled'
group by tasks.id;

create trigger content_items_revised after update on content_items begin
  insert into _revise values
    ('content_items', old.id, 'title', old.title, new.title),
    ('content_items', old.id, 'channel', old.channel, new.channel),
    ('content_items', old.id, 'topic', old.topic, new.topic),
    ('content_items', old.id, 'external_id', old.external_id, new.external_id),
    ('content_items', old.id, 'script_path', old.script_path, new.script_path),
    ('content_items', old.id, 'media_paths',
      nullif(old.media_paths, '[]'), nullif(new.media_paths, '[]')),
    ('content_items', old.id, 'notes', old.notes, new.notes),
    ('content_items', old.id, 'planned_at', old.planned_at, new.planned_at),
    ('content_items', old.id, 'scripted_at', old.scripted_at, new.scripted_at),
    ('content_items', old.id, 'rendered_at', old.rendered_at, new.rendered_at),
    ('content_items', old.id, 'uploaded_at', old.uploaded_at, new.uploaded_at);
end;

-- Overwriting any other field of a contact asks first.
create trigger contacts_revised after update of snoozed_until on contacts begin
  insert into _revise
  values ('contacts', old.id, 'snoozed_until', old.snoozed_until, new.snoozed_until);
end;

create trigger api_calls_revised after update of cost_nanos on api_calls
when new.cost_nanos < old.cost_nanos begin
  insert into _revise values ('api_calls', old.id, 'cost_nanos', old.cost_nanos, new.cost_nanos);
end;

create trigger tasks_leave_revisions after delete on tasks begin
  delete from _revisions where table_name = 'tasks' and row_id = old.id;
end;

create trigger content_items_leave_revisions after delete on content_items begin
  delete from _revisions where table_name = 'content_items' and row_id = old.id;
end;

create trigger contacts_leave_revisions after delete on contacts begin
  delete from _revisions where table_name = 'contacts' and row_id = old.id;
end;

create trigger api_calls_leave_revisions after delete on api_calls begin
  delete from _revisions where table_name = 'api_calls' and row_id = old.id;
end;

-- Set on the events of a time when the memory was private, or that quote one which now is.
alter table memory_history add column private_to text;

-- The memories that quote others: the summary of a period, and the episode of a conversation.
create table _memory_summaries (
  memory_id integer primary key,
  -- Python has yet to write it afresh.
  is_stale integer not null default 1,
  -- Something that it quoted has been deleted or made private, so no older copy of it may be shown.
  is_withdrawn integer not null default 0
) strict;

create index _memory_summaries_stale on _memory_summaries (memory_id) where is_stale;

insert into _memory_summaries (memory_id)
select memory_id from memory_episodes where period is not null or session is not null;

-- Some may quote what has since been hidden or deleted, so they are rewritten before the first call.
insert into _state (key, value) select 'refresh', 'due' from _memory_summaries limit 1;

create view _outdate_summary (memory_id) as select null where false;

create trigger _outdate_summary_run instead of insert on _outdate_summary begin
  insert into _memory_summaries (memory_id) values (new.memory_id)
  on conflict (memory_id) do update set is_stale = 1;
end;

create view _summary_links (summary_id, source_id) as
select memory_id, linked_id from _memory_links cross join memory_episodes using (memory_id)
where period is not null;

create view _conversation_links (summary_id, source_id) as
select episode.memory_id, message.memory_id
from memory_messages as message
cross join memory_episodes as episode on episode.session = message.session
where (select agent from memories where id = episode.memory_id)
  is (select agent from memories where id = message.memory_id);

-- A memory has its own history, so for one of these a revision says only that a field changed.
create trigger memories_revised
after update of text, category, tags, importance, project, private, pinned, occurred_at, expires_at
on memories
when not exists (select 1 from _memory_summaries where memory_id = new.id and is_stale) begin
  insert into _revise values
    ('memories', old.id, 'text', null, nullif(old.text = new.text, 1)),
    ('memories', old.id, 'private', null, nullif(old.private = new.private, 1)),
    ('memories', old.id, 'pinned', null, nullif(old.pinned = new.pinned, 1)),
    ('memories', old.id, 'labels', null, nullif(
      (old.category, old.tags, old.importance, old.project, old.occurred_at, old.expires_at)
        is (new.category, new.tags, new.importance, new.project, new.occurred_at, new.expires_at),
      1));
end;

create trigger memory_triples_revised after update on memory_triples begin
  insert into _revise values ('memories', old.memory_id, 'triple', null, nullif(
    (old.subject, old.predicate, old.object) = (new.subject, new.predicate, new.object), 1));
end;

-- The fields of each memory that the owner has set since it was stored.
create view _owners_marks (memory_id, field) as
select row_id, field from _revisions
where table_name = 'memories' and coalesce(agent, 'owner') = 'owner'
union all
select memory_id, key from memory_history, json_each(before)
where agent = 'owner' and event != 'withheld';

-- Takes everything that a summary quotes out of it, until Python has written it afresh. Wording
-- that someone supplied stays in its history for the owner, unless the source is gone for good.
create view _blank_summary (memory_id, is_erased) as select null, null where false;

create trigger _blank_summary_run instead of insert on _blank_summary begin
  insert into _memory_summaries (memory_id, is_withdrawn) values (new.memory_id, 1)
  on conflict (memory_id) do update set is_stale = 1, is_withdrawn = 1;
  insert into memory_history (memory_id, event, agent, before)
  select id, 'withheld', 'owner',
    json_object('text', text, 'decisions', json(decisions), 'lessons', json(lessons))
  from memories cross join memory_episodes on memory_id = id
  where id = new.memory_id and not new.is_erased and (
    exists (select 1 from memory_history where memory_id = new.memory_id and private_to is null)
    or exists (select 1 from _revisions where table_name = 'memories' and row_id = new.memory_id));
  update memory_history set private_to = 'owner' where memory_id = new.memory_id;
  delete from memory_history where memory_id = new.memory_id and new.is_erased;
  delete from _revisions where table_name = 'memories' and row_id = new.memory_id and field = 'text';
  delete from _journal where table_name in ('memories', 'memory_episodes')
    and row_id = new.memory_id and action != 'insert';
  update memory_episodes set decisions = '[]', lessons = '[]'
  where memory_id = new.memory_id and period is not null;
  update memories set text = coalesce(
    (select 'Summary of ' || period from memory_episodes where memory_id = id),
    iif(text glob 'A conversation*: “*', substr(text, 1, instr(text, ': “') - 1), 'A conversation'))
  where id = new.memory_id;
end;

-- Takes a memory out of all that quotes it. private_to is who may still see it, or null if nobody.
create view _withdraw_memory (memory_id, private_to) as select null, null where false;

create trigger _withdraw_memory_run instead of insert on _withdraw_memory begin
  insert into _blank_summary
  select summary_id, new.private_to is null from (
    with quoting (id) as (
      select summary_id from _conversation_links cross join memories on id = summary_id, (
        -- How its quotation starts, with each run of white space as one space.
        select '“' || substr(trim(replace(replace(replace(
          replace(replace(replace(substr(text, 1, 400), char(9), ' '), char(10), ' '), char(13), ' '),
          ' ', char(1, 2)), char(2, 1), ''), char(1, 2), ' ')), 1, 20) as opening
        from memories where id = new.memory_id
      )
      where source_id = new.memory_id and (instr(text, opening) or exists (
        select 1 from memory_history
        where memory_id = summary_id and instr(json_extract(before, '$.text'), opening)))
    )
    select id as summary_id from quoting
    union
    select summary_id from _summary_links where source_id = new.memory_id
    union
    select summary_id from quoting cross join _summary_links on source_id = quoting.id
  ) cross join memories on id = summary_id
  where not (private and agent is new.private_to);
  insert into _outdate_summary
  select summary_id from _summary_links where source_id = new.memory_id
  union select summary_id from _conversation_links where source_id = new.memory_id;
  -- What reflection concluded stays, as a memory in its own right, without its quotation.
  insert into _memory_summaries (memory_id, is_stale, is_withdrawn)
  select id, 0, 1 from memories
  where source glob 'message *: “*' and not (private and agent is new.private_to)
    and source between 'message ' || new.memory_id || ':' and 'message ' || new.memory_id || ';'
  on conflict (memory_id) do update set is_withdrawn = 1;
  update memories set source = 'message ' || new.memory_id
  where source glob 'message *: “*' and not (private and agent is new.private_to)
    and source between 'message ' || new.memory_id || ':' and 'message ' || new.memory_id || ';';
  update memory_history set source = 'message ' || new.memory_id
  where source glob 'message *: “*'
    and source between 'message ' || new.memory_id || ':' and 'message ' || new.memory_id || ';';
end;

create index memories_by_citation on memories (source) where source glob 'message *: “*';
create index memory_history_by_citation on memory_history (source)
  where source glob 'message *: “*';

-- Each memory that was merged into another, whose earlier wording it now is.
create view _merged_memories (memory_id, kept_id) as
select id, superseded_by from memories
where superseded_by is not null and exists (
  select 1 from memory_history where memory_id = superseded_by
    and event = 'merged' and source = 'memory ' || memories.id);

create trigger memories_hidden after update of private, agent on memories
when new.private and (not old.private or new.agent != old.agent) begin
  insert into _withdraw_memory values (new.id, new.agent);
  update memories set private = 1, agent = new.agent where not private and id in (
    with recursive merged (id) as (
      select new.id union select memory_id from merged cross join _merged_memories on kept_id = id
    )
    select id from merged
  );
end;

update memories set private = 1, agent = followed.agent
from (
  with recursive merged (id, agent) as (
    select id, agent from memories where private
    union select memory_id, agent from merged cross join _merged_memories on kept_id = id
  )
  select * from merged
) as followed
where followed.id = memories.id and not private;

-- What it said while it was private is not shared along with it.
create trigger memories_shared after update of private on memories
when old.private and not new.private begin
  update memory_history set private_to = old.agent
  where memory_id = new.id and private_to is null and id > coalesce((
    select max(id) from memory_history
    where memory_id = new.id and json_type(before, '$.private') = 'false'), 0);
  insert into _outdate_summary select summary_id from _summary_links where source_id = new.id;
end;

-- What it superseded takes its place in the sequence, and what was merged into it goes with it.
create trigger memories_withdrawn before delete on memories begin
  insert into _withdraw_memory values (old.id, null);
  delete from memories where id != old.id and id in (
    with recursive merged (id) as (
      select old.id union select memory_id from merged cross join _merged_memories on kept_id = id
    )
    select id from merged
  );
  update memories set superseded_by = old.superseded_by, superseded_at = old.superseded_at
  where superseded_by = old.id;
end;

create trigger memories_leave_summaries after delete on memories begin
  delete from _memory_summaries where memory_id = old.id;
  delete from _revisions where table_name = 'memories' and row_id = old.id;
end;

create trigger memories_outdate_summaries after update of text, importance, occurred_at on memories
begin
  insert into _outdate_summary
  select summary_id from _summary_links where source_id = new.id
  union select summary_id from _conversation_links where source_id = new.id;
end;

create trigger memory_episodes_outdate_summaries after update of decisions, lessons
on memory_episodes begin
  insert into _outdate_summary select summary_id from _summary_links where source_id = new.memory_id;
end;

create trigger memory_messages_outdate_summaries after delete on memory_messages begin
  insert into _outdate_summary select memory_id from memory_episodes where session = old.session;
end;

create trigger _memory_links_outdate_summaries after insert on _memory_links begin
  insert into _outdate_summary
  select memory_id from memory_episodes where memory_id = new.memory_id and period is not null;
end;

create trigger _memory_summaries_rezoned after update on _state
when new.key = 'timezone' and new.value is not old.value begin
  insert into _outdate_summary select memory_id from memory_episodes where period is not null;
end;

-- For a triple: its subject and predicate, and its object, as keys. Python fills them in, and the
-- keys of names afresh, for the rows that are marked here.
alter table _memory_index add column series text;
alter table _memory_index add column value_key text;

create index _memory_index_by_series on _memory_index (series, valid_until)
  where series is not null;
create index _memory_index_by_value on _memory_index (series, value_key) where series is not null;

update _memory_index set text_key = null
where memory_id in (select memory_id from _memory_names);

-- Python fills in key, by which two spellings of a tag are one.
create table _tag_keys (
  tag_id integer primary key,
  key text
) strict;

create index _tag_keys_by_key on _tag_keys (key);

insert into _tag_keys (tag_id) select id from tags;

create trigger tags_inserted after insert on tags begin
  insert into _tag_keys (tag_id) values (new.id) on conflict (tag_id) do update set key = null;
end;

create trigger tags_rekeyed after update of name on tags begin
  update _tag_keys set key = null where tag_id = new.id;
end;

create trigger tags_leave_keys after delete on tags begin
  delete from _tag_keys where tag_id = old.id;
end;

-- As before, and with what a merge has put into extra, such as the other contact's company.
drop trigger _reindex_contact_run;

create trigger _reindex_contact_run instead of insert on _reindex_contact begin
  update _contact_summaries set
    (strength, keep_in_touch_days, snoozed_until) = (
      select relationship_strength, keep_in_touch_days, coalesce(snoozed_until, '')
      from contacts where id = new.contact_id
    ),
    emails = (select json_group_array(email) from (
      select email from contact_emails where contact_id = new.contact_id order by id
    )),
    tags = (select json_group_array(name) from (
      select name from contact_tags join tags on tags.id = tag_id
      where contact_id = new.contact_id order by name
    )),
    extra_terms = null
  where contact_id = new.contact_id and exists (select 1 from contacts where id = new.contact_id);
  delete from contacts_fts where rowid = new.contact_id;
  insert into contacts_fts (rowid, name, emails, company, location, notes, tags)
  select id, name, emails, printf('%s %s', company, title), printf('%s %s', location, address),
    iif(instr(extra, ' of contact '), printf('%s %s', notes, (
      select group_concat(value, ' ') from json_each(extra) where key glob '* of contact [0-9]*'
    )), notes),
    tags
  from contacts join _contact_summaries on contact_id = id
  where id = new.contact_id;
end;

insert into _reindex_contact select id from contacts where instr(extra, ' of contact ');
