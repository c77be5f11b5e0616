-- Search by meaning, and full-text search of what recall gives beside memories.

-- Each memory's meaning by the word table; see core/text/meaning.py. Python writes the row when it
-- indexes the memory. A null vector marks a memory from before this table that it has yet to reach,
-- and an empty one a text with no telling word. seq only ever goes up, so that a process can tell
-- which rows it has not loaded yet.
create table _memory_meanings (
  memory_id integer primary key,
  slot integer not null,
  seq integer not null default 0,
  vector blob,
  words blob
) strict;

-- All that a scan needs is in these two, so that it reads no row.
create index _memory_meanings_of_messages on _memory_meanings (seq, slot, substr(vector, 1, 48))
  where slot > 0;
create index _memory_meanings_of_others on _memory_meanings (seq, slot, substr(vector, 1, 48))
  where slot < 0;
create index _memory_meanings_missing on _memory_meanings (slot < 0, memory_id) where vector is null;

insert into _memory_meanings (memory_id, slot) select memory_id, slot from _memory_index;

-- These are indexed before the first call. Recall and upkeep see to the rest.
update _memory_index set text_key = null where memory_id in (
  select memory_id from _memory_index order by slot < 0 desc, memory_id desc limit 3000
);
insert into _state (key, value) select 'refresh', 'due' from _memory_index where true limit 1
on conflict (key) do update set value = 'due';

create trigger _reindex_memory_meaning instead of insert on _reindex_memory begin
  delete from _memory_meanings where memory_id = new.memory_id;
end;

create trigger memories_leave_meanings after delete on memories begin
  delete from _memory_meanings where memory_id = old.id;
end;

-- The review list keeps one pair for a memory, about one subject, and none from a series.
delete from _similar_memories
where not dismissed
  and (select who from _memory_index as i where i.memory_id = _similar_memories.memory_id)
    != (select who from _memory_index as i where i.memory_id = other_id);

delete from _similar_memories where not dismissed and (memory_id, other_id) in (
  select memory_id, other_id from (
    select memory_id, other_id, count(*) over (partition by memory_id) as pairs,
      row_number() over (partition by memory_id order by similarity desc, other_id desc) as place
    from _similar_memories where not dismissed
  )
  where place > 1 or pairs >= 4
);

-- A pair was judged on what both sides said at the time.
create trigger memories_leave_pairs after update of text, kind on memories
when (new.text, new.kind) is not (old.text, old.kind) begin
  delete from _similar_memories where memory_id = old.id or other_id = old.id;
end;

create virtual table interactions_fts using fts5 (
  subject, summary, tokenize = 'porter unicode61 remove_diacritics 2'
);

insert into interactions_fts (rowid, subject, summary)
select id, subject, summary from interactions where coalesce(subject, summary) is not null;

create trigger interactions_indexed after insert on interactions
when coalesce(new.subject, new.summary) is not null begin
  delete from interactions_fts where rowid = new.id;
  insert into interactions_fts (rowid, subject, summary) values (new.id, new.subject, new.summary);
end;

create trigger interactions_reindexed after update of id, subject, summary on interactions begin
  delete from interactions_fts where rowid in (old.id, new.id);
  insert into interactions_fts (rowid, subject, summary) select new.id, new.subject, new.summary
  where coalesce(new.subject, new.summary) is not null;
end;

create trigger interactions_unindexed after delete on interactions begin
  delete from interactions_fts where rowid = old.id;
end;

create virtual table tasks_fts using fts5 (
  title, project, tokenize = 'porter unicode61 remove_diacritics 2'
);

insert into tasks_fts (rowid, title, project) select id, title, project from tasks;

create trigger tasks_indexed after insert on tasks begin
  delete from tasks_fts where rowid = new.id;
  insert into tasks_fts (rowid, title, project) values (new.id, new.title, new.project);
end;

create trigger tasks_reindexed after update of id, title, project on tasks begin
  delete from tasks_fts where rowid in (old.id, new.id);
  insert into tasks_fts (rowid, title, project) values (new.id, new.title, new.project);
end;

create trigger tasks_unindexed after delete on tasks begin
  delete from tasks_fts where rowid = old.id;
end;

create index tasks_by_time on tasks (coalesce(finished_at, due_at))
  where coalesce(finished_at, due_at) is not null;

create virtual table content_items_fts using fts5 (
  title, topic, notes, tokenize = 'porter unicode61 remove_diacritics 2'
);

insert into content_items_fts (rowid, title, topic, notes)
select id, title, topic, notes from content_items;

create trigger content_items_indexed after insert on content_items begin
  delete from content_items_fts where rowid = new.id;
  insert into content_items_fts (rowid, title, topic, notes)
  values (new.id, new.title, new.topic, new.notes);
end;

create trigger content_items_reindexed after update of id, title, topic, notes on content_items
begin
  delete from content_items_fts where rowid in (old.id, new.id);
  insert into content_items_fts (rowid, title, topic, notes)
  values (new.id, new.title, new.topic, new.notes);
end;

create trigger content_items_unindexed after delete on content_items begin
  delete from content_items_fts where rowid = old.id;
end;

create index memories_pinned on memories (id) where pinned;
