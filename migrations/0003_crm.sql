-- Contacts, their addresses and tags, and interactions with them.

create table contacts (
  id integer primary key autoincrement,
  name text not null check (trim(name) != ''),
  company text,
  title text,
  location text,
  address text,
  -- 1974-11-02, or --11-02 where the year is not known.
  birthday text check (birthday glob '*-[01][0-9]-[0-3][0-9]'),
  -- How long a silence is cold for this person. Null is the usual 60 days.
  keep_in_touch_days integer check (keep_in_touch_days > 0),
  snoozed_until text
    constraint "snoozed_until is a UTC time like 2026-03-01T20:30:00Z"
    check (snoozed_until is strftime('%Y-%m-%dT%H:%M:%SZ', snoozed_until, '+0 days')),
  relationship_strength integer not null default 5 check (relationship_strength between 1 and 10),
  notes text,
  -- What an imported file said that has no column here.
  extra text not null default '{}' check (json_type(extra) = 'object'),
  -- How an exported contact is known again.
  uid text not null unique default ('agentmem-' || lower(hex(randomblob(12)))),
  agent text not null default 'owner',
  created_at text not null default (strftime('%Y-%m-%dT%H:%M:%SZ', 'now'))
    constraint "created_at is a UTC time like 2026-03-01T20:30:00Z"
    check (created_at is strftime('%Y-%m-%dT%H:%M:%SZ', created_at, '+0 days')),
  updated_at text not null default (strftime('%Y-%m-%dT%H:%M:%SZ', 'now'))
    constraint "updated_at is a UTC time like 2026-03-01T20:30:00Z"
    check (updated_at is strftime('%Y-%m-%dT%H:%M:%SZ', updated_at, '+0 days'))
) strict;

-- A household can share an address, so it is unique only within a contact.
create table contact_emails (
  id integer primary key autoincrement,
  contact_id integer not null references contacts (id) on delete cascade,
  email text not null collate nocase check (email like '_%@_%'),
  unique (contact_id, email)
) strict;

create index contact_emails_by_email on contact_emails (email);

create table contact_phones (
  id integer primary key autoincrement,
  contact_id integer not null references contacts (id) on delete cascade,
  original text not null,
  -- E.164, where the country is known.
  number text,
  -- The last digits, by which two spellings of one number are matched.
  digits text
) strict;

create index contact_phones_by_contact on contact_phones (contact_id);
create index contact_phones_by_digits on contact_phones (digits);

create table place_aliases (
  alias text primary key collate nocase,
  place text not null
) strict;

insert into place_aliases (alias, place) values
  ('SF', 'San Francisco'), ('San Fran', 'San Francisco'), ('NYC', 'New York'),
  ('New York City', 'New York'), ('DC', 'Washington DC'), ('München', 'Munich'),
  ('Köln', 'Cologne'), ('Lisboa', 'Lisbon'), ('UK', 'United Kingdom'), ('USA', 'United States'),
  ('US', 'United States');

-- Pairs that an import could not tell to be one person or two.
create table _contact_suggestions (
  contact_id integer not null,
  other_id integer not null,
  reason text not null,
  dismissed integer not null default 0,
  primary key (contact_id, other_id)
) strict, without rowid;

create table _merged_contacts (
  merged_id integer primary key,
  contact_id integer not null,
  -- Set if an import made the merge, so that undoing the import reverses it.
  import_id integer
) strict;

create table tags (
  id integer primary key autoincrement,
  name text not null collate nocase unique check (trim(name) != '')
) strict;

create table contact_tags (
  id integer primary key autoincrement,
  contact_id integer not null references contacts (id) on delete cascade,
  tag_id integer not null references tags (id) on delete cascade,
  unique (contact_id, tag_id)
) strict;

create index contact_tags_by_tag on contact_tags (tag_id);

create table interactions (
  id integer primary key autoincrement,
  contact_id integer not null references contacts (id) on delete cascade,
  type text not null
    check (type in ('email_sent', 'email_received', 'meeting', 'call', 'message')),
  occurred_at text not null default (strftime('%Y-%m-%dT%H:%M:%SZ', 'now'))
    constraint "occurred_at is a UTC time like 2026-03-01T20:30:00Z"
    check (occurred_at is strftime('%Y-%m-%dT%H:%M:%SZ', occurred_at, '+0 days')),
  subject text,
  summary text,
  agent text not null default 'owner',
  created_at text not null default (strftime('%Y-%m-%dT%H:%M:%SZ', 'now'))
    constraint "created_at is a UTC time like 2026-03-01T20:30:00Z"
    check (created_at is strftime('%Y-%m-%dT%H:%M:%SZ', created_at, '+0 days'))
) strict;

create index interactions_by_contact on interactions (contact_id, occurred_at);
create index interactions_by_time on interactions (occurred_at);

-- One row for each contact, kept by the triggers below.
--
-- last_at and next_at are neighbours: the contact has no interaction between them. So while
-- last_at <= now < next_at, last_at is the latest past interaction, whatever clock is used.
-- '' stands for none before, and '~' for none after, so that both sort as times do.
create table _contact_summaries (
  contact_id integer primary key,
  strength integer not null,
  last_at text not null default '',
  next_at text not null default '~',
  keep_in_touch_days integer,
  snoozed_until text not null default '',
  emails text not null default '[]',
  tags text not null default '[]',
  -- These two only Python can work out. extra_terms is null until it has.
  extra_terms text,
  name_key text
) strict;

create index _contact_summaries_coldest
  on _contact_summaries (strength desc, last_at, contact_id, next_at, keep_in_touch_days,
    snoozed_until);
create index _contact_summaries_by_name on _contact_summaries (name_key);
create index _contact_summaries_with_interval on _contact_summaries (keep_in_touch_days)
  where keep_in_touch_days is not null;
create index _contact_summaries_by_last on _contact_summaries (last_at);
create index _contact_summaries_by_next on _contact_summaries (next_at);
create index _contact_summaries_unindexed on _contact_summaries (contact_id)
  where extra_terms is null;

create virtual table contacts_fts using fts5 (
  name, emails, company, location, notes, tags, extra_terms,
  tokenize = 'unicode61 remove_diacritics 2'
);

-- Triggers cannot call procedures, so these two views stand in for them: inserting a row into
-- one runs its trigger.
create view _reindex_contact (contact_id) as select null where false;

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
    notes, tags
  from contacts join _contact_summaries on contact_id = id
  where id = new.contact_id;
end;

create view _recount_contact (contact_id, at) as select null, null where false;

create trigger _recount_contact_run instead of insert on _recount_contact begin
  update _contact_summaries set
    last_at = coalesce((
      select max(occurred_at) from interactions
      where contact_id = new.contact_id and occurred_at <= new.at
    ), ''),
    next_at = coalesce((
      select min(occurred_at) from interactions
      where contact_id = new.contact_id and occurred_at > new.at
    ), '~')
  where contact_id = new.contact_id;
end;

create trigger contacts_inserted after insert on contacts begin
  delete from _contact_summaries where contact_id = new.id;
  insert into _contact_summaries (contact_id, strength) values (new.id, new.relationship_strength);
  insert into _reindex_contact values (new.id);
  insert into _recount_contact values (new.id, new.created_at);
end;

create trigger contacts_updated after update on contacts begin
  delete from contacts_fts where rowid = old.id;
  update _contact_summaries set contact_id = new.id where contact_id = old.id;
  insert into _reindex_contact values (new.id);
end;

-- The sqlite3 shell starts with foreign keys off, so the cascade is spelled out as well.
create trigger contacts_deleted after delete on contacts begin
  delete from _contact_summaries where contact_id = old.id;
  delete from contacts_fts where rowid = old.id;
  delete from contact_emails where contact_id = old.id;
  delete from contact_phones where contact_id = old.id;
  delete from contact_tags where contact_id = old.id;
  delete from interactions where contact_id = old.id;
end;

create trigger contact_emails_inserted after insert on contact_emails begin
  insert into _reindex_contact values (new.contact_id);
end;

create trigger contact_emails_updated after update on contact_emails begin
  insert into _reindex_contact select old.contact_id union select new.contact_id;
end;

create trigger contact_emails_deleted after delete on contact_emails begin
  insert into _reindex_contact values (old.contact_id);
end;

create trigger contact_tags_inserted after insert on contact_tags begin
  insert into _reindex_contact values (new.contact_id);
end;

create trigger contact_tags_updated after update on contact_tags begin
  insert into _reindex_contact select old.contact_id union select new.contact_id;
end;

create trigger contact_tags_deleted after delete on contact_tags begin
  insert into _reindex_contact values (old.contact_id);
end;

create trigger tags_renamed after update of name on tags begin
  insert into _reindex_contact select contact_id from contact_tags where tag_id = new.id;
end;

create trigger tags_deleted after delete on tags begin
  delete from contact_tags where tag_id = old.id;
end;

create trigger interactions_inserted after insert on interactions begin
  insert into _recount_contact values (new.contact_id, new.created_at);
end;

create trigger interactions_updated after update of contact_id, occurred_at on interactions begin
  insert into _recount_contact
  values (old.contact_id, strftime('%Y-%m-%dT%H:%M:%SZ', 'now')),
    (new.contact_id, strftime('%Y-%m-%dT%H:%M:%SZ', 'now'));
end;

create trigger interactions_deleted after delete on interactions begin
  insert into _recount_contact values (old.contact_id, strftime('%Y-%m-%dT%H:%M:%SZ', 'now'));
end;
