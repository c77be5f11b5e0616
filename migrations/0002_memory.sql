-- Long-term memory. Every memory is a row of `memories`; a kind's own fields are in its
-- detail table, and each kind has a view that joins the two.

create table memories (
  id integer primary key autoincrement,
  kind text not null default 'fact' check (
    kind in ('fact', 'episode', 'procedure', 'insight', 'error', 'project', 'entity', 'message')
  ),
  text text not null check (trim(text) != ''),
  category text collate nocase,
  tags text not null default '[]' check (json_type(tags) = 'array'),
  importance integer not null default 5 check (importance between 1 and 10),
  project text collate nocase,
  source text,
  agent text not null default 'owner',
  private integer not null default 0 check (private in (0, 1)),
  pinned integer not null default 0 check (pinned in (0, 1)),
  -- As it stood at confirmed_at. It decays from then.
  confidence real not null default 1 check (confidence between 0 and 1),
  confirmed_at text not null default (strftime('%Y-%m-%dT%H:%M:%SZ', 'now'))
    constraint "confirmed_at is a UTC time like 2026-03-01T20:30:00Z"
    check (confirmed_at is strftime('%Y-%m-%dT%H:%M:%SZ', confirmed_at, '+0 days')),
  reinforcements integer not null default 0,
  -- It holds from occurred_at until it expires or is superseded. All three are event times.
  occurred_at text not null default (strftime('%Y-%m-%dT%H:%M:%SZ', 'now'))
    constraint "occurred_at is a UTC time like 2026-03-01T20:30:00Z"
    check (occurred_at is strftime('%Y-%m-%dT%H:%M:%SZ', occurred_at, '+0 days')),
  expires_at text
    constraint "expires_at is a UTC time like 2026-03-01T20:30:00Z"
    check (expires_at is strftime('%Y-%m-%dT%H:%M:%SZ', expires_at, '+0 days')),
  superseded_at text
    constraint "superseded_at is a UTC time like 2026-03-01T20:30:00Z"
    check (superseded_at is strftime('%Y-%m-%dT%H:%M:%SZ', superseded_at, '+0 days')),
  -- No foreign key: forgetting a memory must not show, or touch, another agent's private one.
  superseded_by integer,
  created_at text not null default (strftime('%Y-%m-%dT%H:%M:%SZ', 'now'))
    constraint "created_at is a UTC time like 2026-03-01T20:30:00Z"
    check (created_at is strftime('%Y-%m-%dT%H:%M:%SZ', created_at, '+0 days'))
) strict;

create index memories_by_weight on memories (kind, pinned, importance) where kind != 'message';
create index memories_by_successor on memories (superseded_by) where superseded_by is not null;

create table memory_triples (
  memory_id integer primary key references memories (id) on delete cascade,
  subject text not null,
  predicate text not null,
  object text not null
) strict;

create table memory_episodes (
  memory_id integer primary key references memories (id) on delete cascade,
  mood text,
  decisions text not null default '[]' check (json_type(decisions) = 'array'),
  lessons text not null default '[]' check (json_type(lessons) = 'array'),
  -- Set on a summary: the month (2026-03) or the ISO week (2026-W09) that it covers.
  period text,
  consolidated integer not null default 0 check (consolidated in (0, 1)),
  -- Set on the episode that stands for a conversation.
  session text
) strict;

create index memory_episodes_by_session on memory_episodes (session) where session is not null;

create table memory_procedures (
  memory_id integer primary key references memories (id) on delete cascade,
  steps text not null default '[]' check (json_type(steps) = 'array'),
  gotchas text not null default '[]' check (json_type(gotchas) = 'array'),
  prerequisites text not null default '[]' check (json_type(prerequisites) = 'array')
) strict;

create table procedure_runs (
  id integer primary key,
  memory_id integer not null references memories (id) on delete cascade,
  succeeded integer not null check (succeeded in (0, 1)),
  note text,
  agent text not null default 'owner',
  occurred_at text not null default (strftime('%Y-%m-%dT%H:%M:%SZ', 'now'))
    constraint "occurred_at is a UTC time like 2026-03-01T20:30:00Z"
    check (occurred_at is strftime('%Y-%m-%dT%H:%M:%SZ', occurred_at, '+0 days'))
) strict;

create index procedure_runs_by_memory on procedure_runs (memory_id);

create table memory_errors (
  memory_id integer primary key references memories (id) on delete cascade,
  error_type text not null collate nocase,
  count integer not null default 1 check (count > 0),
  last_seen text not null default (strftime('%Y-%m-%dT%H:%M:%SZ', 'now'))
    constraint "last_seen is a UTC time like 2026-03-01T20:30:00Z"
    check (last_seen is strftime('%Y-%m-%dT%H:%M:%SZ', last_seen, '+0 days')),
  resolved_at text
    constraint "resolved_at is a UTC time like 2026-03-01T20:30:00Z"
    check (resolved_at is strftime('%Y-%m-%dT%H:%M:%SZ', resolved_at, '+0 days')),
  resolution text
) strict;

create index memory_errors_by_type on memory_errors (error_type);

create table memory_projects (
  memory_id integer primary key references memories (id) on delete cascade,
  description text,
  status text not null default 'active'
    check (status in ('active', 'blocked', 'paused', 'done', 'dropped')),
  priority integer not null default 5 check (priority between 1 and 10),
  blockers text not null default '[]' check (json_type(blockers) = 'array')
) strict;

create table memory_entities (
  memory_id integer primary key references memories (id) on delete cascade,
  entity_type text,
  description text,
  aliases text not null default '[]' check (json_type(aliases) = 'array')
) strict;

create table memory_messages (
  memory_id integer primary key references memories (id) on delete cascade,
  session text not null,
  speaker text,
  -- A hash of what makes it the same turn when it is sent again. Null if nothing does.
  turn_key text
) strict;

create index memory_messages_by_session on memory_messages (session);
create index memory_messages_by_turn on memory_messages (turn_key) where turn_key is not null;

create table memory_history (
  id integer primary key,
  memory_id integer not null references memories (id) on delete cascade,
  event text not null,
  agent text not null,
  source text,
  -- For a repeat: the event time at which it was said to hold.
  held_at text,
  -- The fields that changed, as they were.
  before text not null default '{}' check (json_type(before) = 'object'),
  created_at text not null default (strftime('%Y-%m-%dT%H:%M:%SZ', 'now'))
    constraint "created_at is a UTC time like 2026-03-01T20:30:00Z"
    check (created_at is strftime('%Y-%m-%dT%H:%M:%SZ', created_at, '+0 days'))
) strict;

create index memory_history_by_memory on memory_history (memory_id);
-- So that an import knows a line which has been edited since it was first imported.
create index memory_history_by_text on memory_history (json_extract(before, '$.text'))
  where json_extract(before, '$.text') is not null;

-- A subject has one object at a time for these, so a new one supersedes the old.
create table single_valued_predicates (
  predicate text primary key check (predicate = lower(predicate) and predicate not like '% %')
) strict;

insert into single_valued_predicates (predicate) values
  ('address'), ('age'), ('based_in'), ('birthday'), ('born_in'), ('born_on'), ('employed_by'),
  ('employer'), ('job_title'), ('lives_at'), ('lives_in'), ('located_in'), ('married_to'),
  ('reports_to'), ('spouse'), ('status'), ('timezone'), ('works_at'), ('works_for');

-- '*' is every category not listed. Null never decays.
create table half_lives (
  category text primary key collate nocase,
  days real check (days > 0)
) strict;

insert into half_lives (category, days) values
  ('*', 180), ('identity', null), ('health', 730), ('preference', 365), ('people', 365),
  ('infrastructure', 120), ('plan', 30), ('status', 14);

-- An insight to what supports it, and a summary to its episodes.
create table _memory_links (
  memory_id integer not null,
  linked_id integer not null,
  primary key (memory_id, linked_id)
) strict, without rowid;

create index _memory_links_backwards on _memory_links (linked_id);

-- Near matches, for the owner to review.
create table _similar_memories (
  memory_id integer not null,
  other_id integer not null,
  similarity real not null,
  conflict integer not null,
  dismissed integer not null default 0,
  primary key (memory_id, other_id)
) strict, without rowid;

create index _similar_memories_backwards on _similar_memories (other_id);

-- Keyed hashes of what was forgotten, so that an import does not bring it back.
create table _forgotten (
  hash text primary key
) strict, without rowid;

-- A narrow row for each memory, with all that search filters and ranks by.
create table _memory_index (
  memory_id integer primary key,
  -- Neighbours in a thread have consecutive slots; see memory/index.py.
  slot integer not null,
  kind text not null,
  private_to text,
  valid_from text not null,
  valid_until text not null,
  project text collate nocase,
  -- From here on Python fills it in. A null text_key marks a row that it has yet to.
  text_key text,
  who text,
  traits integer not null default 0,
  words integer not null default 0,
  accessed_at text
) strict;

create unique index _memory_index_by_slot on _memory_index (slot);
create index _memory_index_by_key on _memory_index (text_key);
create index _memory_index_by_who on _memory_index (who, slot);
create index _memory_index_by_time on _memory_index (valid_from);
create index _memory_index_by_kind on _memory_index (kind, valid_from);

-- Folded names: a triple's subject and object, and an entity's name and aliases.
create table _memory_names (
  name_key text not null,
  role text not null check (role in ('subject', 'object', 'entity')),
  memory_id integer not null,
  primary key (name_key, role, memory_id)
) strict, without rowid;

create index _memory_names_by_memory on _memory_names (memory_id);

-- One for each memory, null until semantic search has embedded it. seq only ever goes up, so
-- that a process can tell which vectors it has not loaded yet.
create table _memory_vectors (
  seq integer primary key autoincrement,
  memory_id integer not null unique,
  vector blob
) strict;

create index _memory_vectors_missing on _memory_vectors (memory_id) where vector is null;

create virtual table memories_fts using fts5 (
  text, details, labels, extra_terms, tokenize = 'porter unicode61 remove_diacritics 2'
);

-- Every look-up visits every segment of the index, so merge them sooner than FTS5 would.
insert into memories_fts (memories_fts, rank) values ('automerge', 2), ('crisismerge', 4);

-- Inserting a memory's id here indexes it afresh.
create view _reindex_memory (memory_id) as select null where false;

create trigger _reindex_memory_run instead of insert on _reindex_memory begin
  update _memory_index set text_key = null where memory_id = new.memory_id;
  delete from _memory_vectors where memory_id = new.memory_id;
  insert into _memory_vectors (memory_id) select id from memories where id = new.memory_id;
  delete from memories_fts where rowid = new.memory_id;
  insert into memories_fts (rowid, text, details, labels)
  select id, text,
    case kind
      when 'fact' then (
        select printf('%s %s %s', subject, predicate, object)
        from memory_triples where memory_id = id)
      when 'episode' then (
        select printf('%s %s %s', mood, decisions, lessons)
        from memory_episodes where memory_id = id)
      when 'procedure' then (
        select printf('%s %s %s', steps, gotchas, prerequisites)
        from memory_procedures where memory_id = id)
      when 'error' then (
        select printf('%s %s', error_type, resolution) from memory_errors where memory_id = id)
      when 'project' then (
        select printf('%s %s', description, blockers) from memory_projects where memory_id = id)
      when 'entity' then (
        select printf('%s %s %s', entity_type, description, aliases)
        from memory_entities where memory_id = id)
    end,
    -- The marker word lets a search reach past any number of messages to the other kinds.
    printf('%s %s %s', tags, category, iif(kind = 'message', '', '0curated0'))
  from memories where id = new.memory_id;
end;

create trigger memories_inserted after insert on memories begin
  delete from _memory_index where memory_id = new.id;
  insert into _memory_index (memory_id, slot, kind, private_to, valid_from, valid_until, project)
  values (
    new.id, iif(new.kind = 'message', 1, -1) * (new.id << 20), new.kind,
    iif(new.private, new.agent, null), new.occurred_at,
    min(coalesce(new.expires_at, '~'), coalesce(new.superseded_at, '~')), new.project
  );
  insert into _reindex_memory values (new.id);
end;

create trigger memories_keep_identity before update of id, kind on memories
when new.id != old.id or (new.kind = 'message') != (old.kind = 'message') begin
  select raise(abort, 'a memory keeps its id, and a message stays a message');
end;

create trigger memories_updated after update on memories begin
  update _memory_index set
    kind = new.kind, private_to = iif(new.private, new.agent, null), valid_from = new.occurred_at,
    valid_until = min(coalesce(new.expires_at, '~'), coalesce(new.superseded_at, '~')),
    project = new.project
  where memory_id = new.id;
  insert into _reindex_memory select new.id
  where (new.kind, new.text, new.tags, new.category)
    is not (old.kind, old.text, old.tags, old.category);
end;

-- The sqlite3 shell starts with foreign keys off, so the cascade is spelled out as well.
create trigger memories_deleted after delete on memories begin
  delete from memory_triples where memory_id = old.id;
  delete from memory_episodes where memory_id = old.id;
  delete from memory_procedures where memory_id = old.id;
  delete from procedure_runs where memory_id = old.id;
  delete from memory_errors where memory_id = old.id;
  delete from memory_projects where memory_id = old.id;
  delete from memory_entities where memory_id = old.id;
  delete from memory_messages where memory_id = old.id;
  delete from memory_history where memory_id = old.id;
  delete from _memory_links where memory_id = old.id or linked_id = old.id;
  delete from _similar_memories where memory_id = old.id or other_id = old.id;
  delete from _memory_names where memory_id = old.id;
  delete from _memory_vectors where memory_id = old.id;
  delete from _memory_index where memory_id = old.id;
  delete from memories_fts where rowid = old.id;
  update _state set value = 'due' where key = 'erasure';
end;

insert into _state (key, value) values ('erasure', null), ('embedding_model', null);

create trigger memory_triples_inserted after insert on memory_triples begin
  insert into _reindex_memory values (new.memory_id);
end;

create trigger memory_triples_updated after update on memory_triples begin
  insert into _reindex_memory select old.memory_id union select new.memory_id;
end;

create trigger memory_triples_deleted after delete on memory_triples begin
  insert into _reindex_memory values (old.memory_id);
end;

create trigger memory_episodes_inserted after insert on memory_episodes begin
  insert into _reindex_memory values (new.memory_id);
end;

create trigger memory_episodes_updated after update of memory_id, mood, decisions, lessons
on memory_episodes begin
  insert into _reindex_memory select old.memory_id union select new.memory_id;
end;

create trigger memory_episodes_deleted after delete on memory_episodes begin
  insert into _reindex_memory values (old.memory_id);
end;

create trigger memory_procedures_inserted after insert on memory_procedures begin
  insert into _reindex_memory values (new.memory_id);
end;

create trigger memory_procedures_updated after update on memory_procedures begin
  insert into _reindex_memory select old.memory_id union select new.memory_id;
end;

create trigger memory_procedures_deleted after delete on memory_procedures begin
  insert into _reindex_memory values (old.memory_id);
end;

create trigger memory_errors_inserted after insert on memory_errors begin
  insert into _reindex_memory values (new.memory_id);
end;

create trigger memory_errors_updated after update of memory_id, error_type, resolution
on memory_errors begin
  insert into _reindex_memory select old.memory_id union select new.memory_id;
end;

create trigger memory_errors_deleted after delete on memory_errors begin
  insert into _reindex_memory values (old.memory_id);
end;

create trigger memory_projects_inserted after insert on memory_projects begin
  insert into _reindex_memory values (new.memory_id);
end;

create trigger memory_projects_updated after update on memory_projects begin
  insert into _reindex_memory select old.memory_id union select new.memory_id;
end;

create trigger memory_projects_deleted after delete on memory_projects begin
  insert into _reindex_memory values (old.memory_id);
end;

create trigger memory_entities_inserted after insert on memory_entities begin
  insert into _reindex_memory values (new.memory_id);
end;

create trigger memory_entities_updated after update on memory_entities begin
  insert into _reindex_memory select old.memory_id union select new.memory_id;
end;

create trigger memory_entities_deleted after delete on memory_entities begin
  insert into _reindex_memory values (old.memory_id);
end;

create trigger memory_messages_updated after update of speaker on memory_messages begin
  update _memory_index set text_key = null where memory_id = new.memory_id;
end;

-- The days in which each memory's confidence halves. Null where it does not decay.
create view _decay as
select id as memory_id, iif(pinned or kind not in ('fact', 'insight'), null, (
  select days from half_lives where half_lives.category in (memories.category, '*')
  order by half_lives.category = '*' limit 1
)) as half_life_days
from memories;

create view facts as
select id, text, subject, predicate, object, category,
  round(confidence * coalesce(
    pow(0.5, max(0, julianday('now') - julianday(confirmed_at)) / half_life_days), 1
  ), 2) as confidence,
  case
    when superseded_at <= strftime('%Y-%m-%dT%H:%M:%SZ', 'now') then 'superseded'
    when expires_at <= strftime('%Y-%m-%dT%H:%M:%SZ', 'now') then 'expired'
    else 'current'
  end as status,
  occurred_at, expires_at, superseded_by,
  tags, importance, project, source, agent, private, pinned, created_at,
  (select accessed_at from _memory_index where _memory_index.memory_id = id) as last_accessed_at
from memories
join _decay on _decay.memory_id = id
left join memory_triples on memory_triples.memory_id = id
where kind = 'fact';

create view episodes as
select id, occurred_at, text, mood, decisions, lessons, period,
  tags, importance, project, source, agent, private, pinned, created_at,
  (select accessed_at from _memory_index where _memory_index.memory_id = id) as last_accessed_at
from memories left join memory_episodes on memory_id = id
where kind = 'episode';

create view procedures as
select id, text as name, steps, gotchas, prerequisites,
  (select count(*) from procedure_runs where memory_id = memories.id) as runs,
  (select round(avg(succeeded), 2) from procedure_runs where memory_id = memories.id)
    as success_rate,
  tags, importance, project, source, agent, private, pinned, created_at,
  (select accessed_at from _memory_index where _memory_index.memory_id = id) as last_accessed_at
from memories left join memory_procedures on memory_id = id
where kind = 'procedure';

create view insights as
select id, text,
  (select json_group_array(linked_id) from _memory_links where memory_id = id) as supported_by,
  category, occurred_at,
  tags, importance, project, source, agent, private, pinned, created_at,
  (select accessed_at from _memory_index where _memory_index.memory_id = id) as last_accessed_at
from memories
where kind = 'insight';

create view errors as
select id, error_type, text, count, occurred_at as first_seen, last_seen,
  iif(resolved_at is null, 'open', 'resolved') as status, resolution,
  tags, importance, project, source, agent, private, pinned, created_at,
  (select accessed_at from _memory_index where _memory_index.memory_id = id) as last_accessed_at
from memories left join memory_errors on memory_id = id
where kind = 'error';

create view projects as
select id, text as name, status, priority, description, blockers,
  tags, importance, project, source, agent, private, pinned, created_at,
  (select accessed_at from _memory_index where _memory_index.memory_id = id) as last_accessed_at
from memories left join memory_projects on memory_id = id
where kind = 'project';

create view entities as
select id, text as name, entity_type, aliases, description,
  tags, importance, project, source, agent, private, pinned, created_at,
  (select accessed_at from _memory_index where _memory_index.memory_id = id) as last_accessed_at
from memories left join memory_entities on memory_id = id
where kind = 'entity';

create view messages as
select id, session, occurred_at, speaker, text,
  tags, importance, project, source, agent, private, pinned, created_at,
  (select accessed_at from _memory_index where _memory_index.memory_id = id) as last_accessed_at
from memories left join memory_messages on memory_id = id
where kind = 'message';
