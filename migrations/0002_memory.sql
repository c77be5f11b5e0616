-- Long-term memory.

create table memories (
  id integer primary key autoincrement,
  kind text not null default 'fact',
  text text not null check (trim(text) != ''),
  category text,
  tags text not null default '[]' check (json_type(tags) = 'array'),
  importance integer not null default 5 check (importance between 1 and 10),
  project text,
  source text,
  agent text not null default 'owner',
  occurred_at text not null default (strftime('%Y-%m-%dT%H:%M:%SZ', 'now'))
    constraint "occurred_at is a UTC time like 2026-03-01T20:30:00Z"
    check (occurred_at is strftime('%Y-%m-%dT%H:%M:%SZ', occurred_at, '+0 days')),
  created_at text not null default (strftime('%Y-%m-%dT%H:%M:%SZ', 'now'))
    constraint "created_at is a UTC time like 2026-03-01T20:30:00Z"
    check (created_at is strftime('%Y-%m-%dT%H:%M:%SZ', created_at, '+0 days'))
) strict;

create table _memory_index (
  memory_id integer primary key,
  text_key text
) strict;

create index _memory_index_by_key on _memory_index (text_key);

create virtual table memories_fts using fts5 (
  text, labels, extra_terms, tokenize = 'porter unicode61 remove_diacritics 2'
);

create trigger memories_inserted after insert on memories begin
  delete from _memory_index where memory_id = new.id;
  delete from memories_fts where rowid = new.id;
  insert into _memory_index (memory_id) values (new.id);
  insert into memories_fts (rowid, text, labels)
  values (new.id, new.text, new.tags || coalesce(new.category, ''));
end;

create trigger memories_updated after update of id, text, tags, category on memories begin
  update _memory_index set memory_id = new.id, text_key = null where memory_id = old.id;
  delete from memories_fts where rowid = old.id;
  insert into memories_fts (rowid, text, labels)
  values (new.id, new.text, new.tags || coalesce(new.category, ''));
end;

create trigger memories_deleted after delete on memories begin
  delete from _memory_index where memory_id = old.id;
  delete from memories_fts where rowid = old.id;
end;
