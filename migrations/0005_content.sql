-- The content pipeline: what is being made for each channel, and the topics still to cover.

create table content_items (
  id integer primary key autoincrement,
  title text not null check (trim(title) != ''),
  channel text not null default 'main' collate nocase check (trim(channel) != ''),
  status text not null default 'planned'
    check (status in ('planned', 'scripted', 'rendered', 'uploaded')),
  topic text,
  external_id text unique check (trim(external_id) != ''),
  script_path text,
  media_paths text not null default '[]' check (json_type(media_paths) = 'array'),
  notes text,
  planned_at text not null default (strftime('%Y-%m-%dT%H:%M:%SZ', 'now'))
    constraint "planned_at is a UTC time like 2026-03-01T20:30:00Z"
    check (planned_at is strftime('%Y-%m-%dT%H:%M:%SZ', planned_at, '+0 days')),
  scripted_at text
    constraint "scripted_at is a UTC time like 2026-03-01T20:30:00Z"
    check (scripted_at is strftime('%Y-%m-%dT%H:%M:%SZ', scripted_at, '+0 days')),
  rendered_at text
    constraint "rendered_at is a UTC time like 2026-03-01T20:30:00Z"
    check (rendered_at is strftime('%Y-%m-%dT%H:%M:%SZ', rendered_at, '+0 days')),
  uploaded_at text
    constraint "uploaded_at is a UTC time like 2026-03-01T20:30:00Z"
    check (uploaded_at is strftime('%Y-%m-%dT%H:%M:%SZ', uploaded_at, '+0 days')),
  agent text not null default 'owner'
) strict;

create index content_items_by_status on content_items (status, uploaded_at);

-- A status that is set by hand gets its time too, and loses those of later stages.
create trigger content_items_moved after update of status on content_items
when new.status != old.status
begin
  update content_items set
    scripted_at = case status
      when 'scripted' then coalesce(scripted_at, strftime('%Y-%m-%dT%H:%M:%SZ', 'now'))
      when 'planned' then null else scripted_at
    end,
    rendered_at = case status
      when 'rendered' then coalesce(rendered_at, strftime('%Y-%m-%dT%H:%M:%SZ', 'now'))
      when 'uploaded' then rendered_at
    end,
    uploaded_at = case status
      when 'uploaded' then coalesce(uploaded_at, strftime('%Y-%m-%dT%H:%M:%SZ', 'now'))
    end
  where id = new.id;
end;

create table content_topics (
  id integer primary key autoincrement,
  topic text not null collate nocase check (trim(topic) != ''),
  -- '' is any channel.
  channel text not null default '' collate nocase,
  unique (topic, channel)
) strict;
