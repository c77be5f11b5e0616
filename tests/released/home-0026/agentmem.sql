pragma application_id = 1095583053;
pragma user_version = 0;
begin;
CREATE TABLE schema_migrations (version integer primary key, name text not null, applied_at text not null) strict;
CREATE TABLE _state (
  key text primary key,
  value text
) strict, without rowid;
CREATE TABLE _zone_offsets (
  starts_at text primary key,
  seconds integer not null
) strict, without rowid;
CREATE TABLE agents (
  name text primary key
    check (name != '' and name not glob '*[^a-z0-9_-]*' and name not in ('owner', 'root')),
  scopes text not null default '["*:write"]' check (json_type(scopes) = 'array'),
  created_at text not null default (strftime('%Y-%m-%dT%H:%M:%SZ', 'now'))
    constraint "created_at is a UTC time like 2026-03-01T20:30:00Z"
    check (created_at is strftime('%Y-%m-%dT%H:%M:%SZ', created_at, '+0 days'))
, paused_at text
  constraint "paused_at is a UTC time like 2026-03-01T20:30:00Z"
  check (paused_at is strftime('%Y-%m-%dT%H:%M:%SZ', paused_at, '+0 days'))) strict;
CREATE TABLE policies (
  agent text not null default '*',
  operation text not null,
  decision text not null check (decision in ('allow', 'ask', 'deny')),
  primary key (agent, operation)
) strict, without rowid;
CREATE TABLE proposals (
  number integer primary key,
  id text not null unique,
  state text not null default 'pending' check (
    state in ('pending', 'approved', 'applied', 'rejected', 'withdrawn', 'expired', 'failed')
  ),
  agent text not null,
  operation text not null,
  reason text,
  revision integer not null default 1,
  created_at text not null
    constraint "created_at is a UTC time like 2026-03-01T20:30:00Z"
    check (created_at is strftime('%Y-%m-%dT%H:%M:%SZ', created_at, '+0 days')),
  expires_at text not null
    constraint "expires_at is a UTC time like 2026-03-01T20:30:00Z"
    check (expires_at is strftime('%Y-%m-%dT%H:%M:%SZ', expires_at, '+0 days')),
  decided_by text,
  decided_at text
    constraint "decided_at is a UTC time like 2026-03-01T20:30:00Z"
    check (decided_at is strftime('%Y-%m-%dT%H:%M:%SZ', decided_at, '+0 days')),
  note text,
  request_hash text not null,
  effect text not null,
  result text,
  fingerprint text,
  -- The rows whose content it holds, as "table:id", so that forgetting one can find it.
  mentions text not null default '[]',
  args text not null
, extended_at text
  constraint "extended_at is a UTC time like 2026-03-01T20:30:00Z"
  check (extended_at is strftime('%Y-%m-%dT%H:%M:%SZ', extended_at, '+0 days')), undone_at text
  constraint "undone_at is a UTC time like 2026-03-01T20:30:00Z"
  check (undone_at is strftime('%Y-%m-%dT%H:%M:%SZ', undone_at, '+0 days')), extensions text not null default '[]', shown_revision integer) strict;
CREATE TABLE audit_log (
  id integer primary key,
  occurred_at text not null
    constraint "occurred_at is a UTC time like 2026-03-01T20:30:00Z"
    check (occurred_at is strftime('%Y-%m-%dT%H:%M:%SZ', occurred_at, '+0 days')),
  actor text not null,
  operation text not null,
  event text not null,
  proposal_id text,
  details text not null default '{}'
) strict;
CREATE TABLE _idempotency_keys (
  agent text not null,
  key text not null,
  created_at text not null,
  request_hash text not null,
  mentions text not null,
  reply text not null,
  primary key (agent, key)
) strict;
CREATE TABLE memories (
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
CREATE TABLE memory_triples (
  memory_id integer primary key references memories (id) on delete cascade,
  subject text not null,
  predicate text not null,
  object text not null
) strict;
CREATE TABLE memory_episodes (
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
CREATE TABLE memory_procedures (
  memory_id integer primary key references memories (id) on delete cascade,
  steps text not null default '[]' check (json_type(steps) = 'array'),
  gotchas text not null default '[]' check (json_type(gotchas) = 'array'),
  prerequisites text not null default '[]' check (json_type(prerequisites) = 'array')
) strict;
CREATE TABLE procedure_runs (
  id integer primary key,
  memory_id integer not null references memories (id) on delete cascade,
  succeeded integer not null check (succeeded in (0, 1)),
  note text,
  agent text not null default 'owner',
  occurred_at text not null default (strftime('%Y-%m-%dT%H:%M:%SZ', 'now'))
    constraint "occurred_at is a UTC time like 2026-03-01T20:30:00Z"
    check (occurred_at is strftime('%Y-%m-%dT%H:%M:%SZ', occurred_at, '+0 days'))
) strict;
CREATE TABLE memory_errors (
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
CREATE TABLE memory_projects (
  memory_id integer primary key references memories (id) on delete cascade,
  description text,
  status text not null default 'active'
    check (status in ('active', 'blocked', 'paused', 'done', 'dropped')),
  priority integer not null default 5 check (priority between 1 and 10),
  blockers text not null default '[]' check (json_type(blockers) = 'array')
) strict;
CREATE TABLE memory_entities (
  memory_id integer primary key references memories (id) on delete cascade,
  entity_type text,
  description text,
  aliases text not null default '[]' check (json_type(aliases) = 'array')
) strict;
CREATE TABLE memory_messages (
  memory_id integer primary key references memories (id) on delete cascade,
  session text not null,
  speaker text,
  -- A hash of what makes it the same turn when it is sent again. Null if nothing does.
  turn_key text
) strict;
CREATE TABLE memory_history (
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
, private_to text) strict;
CREATE TABLE single_valued_predicates (
  predicate text primary key check (predicate = lower(predicate) and predicate not like '% %')
) strict;
CREATE TABLE half_lives (
  category text primary key collate nocase,
  days real check (days > 0)
) strict;
CREATE TABLE _memory_links (
  memory_id integer not null,
  linked_id integer not null,
  primary key (memory_id, linked_id)
) strict, without rowid;
CREATE TABLE _similar_memories (
  memory_id integer not null,
  other_id integer not null,
  similarity real not null,
  conflict integer not null,
  dismissed integer not null default 0,
  primary key (memory_id, other_id)
) strict, without rowid;
CREATE TABLE _forgotten (
  hash text primary key
) strict, without rowid;
CREATE TABLE _memory_index (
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
, series text, value_key text) strict;
CREATE TABLE _memory_names (
  name_key text not null,
  role text not null check (role in ('subject', 'object', 'entity')),
  memory_id integer not null,
  primary key (name_key, role, memory_id)
) strict, without rowid;
CREATE TABLE _memory_vectors (
  seq integer primary key autoincrement,
  memory_id integer not null unique,
  vector blob
) strict;
CREATE VIRTUAL TABLE memories_fts using fts5 (
  text, details, labels, extra_terms, tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE TABLE contacts (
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
, deceased integer not null default 0 check (deceased in (0, 1)), died_on text, nickname text) strict;
CREATE TABLE contact_emails (
  id integer primary key autoincrement,
  contact_id integer not null references contacts (id) on delete cascade,
  email text not null collate nocase check (email like '_%@_%'),
  unique (contact_id, email)
) strict;
CREATE TABLE contact_phones (
  id integer primary key autoincrement,
  contact_id integer not null references contacts (id) on delete cascade,
  original text not null,
  -- E.164, where the country is known.
  number text,
  -- The last digits, by which two spellings of one number are matched.
  digits text
) strict;
CREATE TABLE place_aliases (
  alias text primary key collate nocase,
  place text not null
) strict;
CREATE TABLE _contact_suggestions (
  contact_id integer not null,
  other_id integer not null,
  reason text not null,
  dismissed integer not null default 0,
  primary key (contact_id, other_id)
) strict, without rowid;
CREATE TABLE _merged_contacts (
  merged_id integer primary key,
  contact_id integer not null,
  -- Set if an import made the merge, so that undoing the import reverses it.
  import_id integer
) strict;
CREATE TABLE tags (
  id integer primary key autoincrement,
  name text not null collate nocase unique check (trim(name) != '')
) strict;
CREATE TABLE contact_tags (
  id integer primary key autoincrement,
  contact_id integer not null references contacts (id) on delete cascade,
  tag_id integer not null references tags (id) on delete cascade,
  unique (contact_id, tag_id)
) strict;
CREATE TABLE interactions (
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
CREATE TABLE _contact_summaries (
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
CREATE VIRTUAL TABLE contacts_fts using fts5 (
  name, emails, company, location, notes, tags, extra_terms,
  tokenize = 'unicode61 remove_diacritics 2'
);
CREATE TABLE tasks (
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
, remind_at text
  constraint "remind_at is a UTC time like 2026-03-01T20:30:00Z"
  check (remind_at is strftime('%Y-%m-%dT%H:%M:%SZ', remind_at, '+0 days')), repeat text, series text check (series is null or json_type(series) = 'object'), previous_id integer references tasks (id) on delete set null, repeated_at text
  constraint "repeated_at is a UTC time like 2026-03-01T20:30:00Z"
  check (repeated_at is strftime('%Y-%m-%dT%H:%M:%SZ', repeated_at, '+0 days'))) strict;
CREATE TABLE task_dependencies (
  task_id integer not null references tasks (id) on delete cascade,
  depends_on_id integer not null references tasks (id) on delete cascade,
  primary key (task_id, depends_on_id)
) strict, without rowid;
CREATE TABLE health_checks (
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
CREATE TABLE content_items (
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
CREATE TABLE content_topics (
  id integer primary key autoincrement,
  topic text not null collate nocase check (trim(topic) != ''),
  -- '' is any channel.
  channel text not null default '' collate nocase,
  unique (topic, channel)
) strict;
CREATE TABLE api_calls (
  id integer primary key autoincrement,
  occurred_at text not null default (strftime('%Y-%m-%dT%H:%M:%SZ', 'now'))
    constraint "occurred_at is a UTC time like 2026-03-01T20:30:00Z"
    check (occurred_at is strftime('%Y-%m-%dT%H:%M:%SZ', occurred_at, '+0 days')),
  model text not null check (trim(model) != ''),
  session_type text not null default 'main' check (trim(session_type) != ''),
  -- Billionths of a dollar. Null is unpriced, which is not the same as free.
  cost_nanos integer check (cost_nanos >= 0),
  -- All of the input. The cache's reads and writes are part of it.
  input_tokens integer not null default 0 check (input_tokens >= 0),
  output_tokens integer not null default 0 check (output_tokens >= 0),
  cached_tokens integer not null default 0 check (cached_tokens >= 0),
  cache_write_tokens integer not null default 0 check (cache_write_tokens >= 0),
  -- The part of cache_write_tokens that is kept for an hour, at a higher price.
  cache_write_1h_tokens integer not null default 0 check (cache_write_1h_tokens >= 0),
  -- What the call would have cost with no cache, less its price. Writes can make it negative.
  saved_nanos integer not null default 0,
  priced_by text check (priced_by in ('caller', 'owner', 'list')),
  agent text not null default 'owner',
  task_id integer references tasks (id) on delete set null,
  call_id text
, web_searches integer check (web_searches >= 0)) strict;
CREATE TABLE model_prices (
  -- A model's name, in which * stands for anything.
  model text primary key collate nocase check (trim(model) != ''),
  -- Each is for a million tokens. Where a cache price is null, the input price applies.
  input_nanos integer not null check (input_nanos >= 0),
  output_nanos integer not null check (output_nanos >= 0),
  cached_nanos integer check (cached_nanos >= 0),
  cache_write_nanos integer check (cache_write_nanos >= 0)
) strict;
CREATE TABLE budgets (
  period text not null check (period in ('day', 'month')),
  -- '*' is all of them together.
  agent text not null default '*',
  limit_nanos integer not null check (limit_nanos >= 0),
  primary key (period, agent)
) strict;
CREATE TABLE _cost_days (
  day text not null,
  session_type text not null,
  model text not null,
  agent text not null,
  calls integer not null,
  unpriced_calls integer not null,
  input_tokens integer not null,
  output_tokens integer not null,
  cached_tokens integer not null,
  cost_nanos integer not null,
  saved_nanos integer not null,
  primary key (day desc, session_type, model, agent)
) strict, without rowid;
CREATE TABLE findings (
  id integer primary key autoincrement,
  agent text not null,
  kind text not null,
  -- What it is about, so that the next scan knows it again.
  topic text not null,
  message text not null,
  created_at text not null default (strftime('%Y-%m-%dT%H:%M:%SZ', 'now'))
    constraint "created_at is a UTC time like 2026-03-01T20:30:00Z"
    check (created_at is strftime('%Y-%m-%dT%H:%M:%SZ', created_at, '+0 days')),
  dismissed_at text
    constraint "dismissed_at is a UTC time like 2026-03-01T20:30:00Z"
    check (dismissed_at is strftime('%Y-%m-%dT%H:%M:%SZ', dismissed_at, '+0 days')),
  unique (agent, kind, topic)
) strict;
CREATE TABLE imports (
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
CREATE TABLE _import_notes (
  import_id integer not null,
  file text not null,
  line integer not null,
  level text not null,
  message text not null
) strict;
CREATE TABLE _import_keys (
  key blob primary key,
  import_id integer not null,
  row_id integer
, is_portable integer not null default 1) strict, without rowid;
CREATE TABLE _bookmarks (
  path text primary key,
  version text not null,
  format text not null,
  state text not null
) strict;
CREATE TABLE _journal (
  seq integer primary key,
  name text not null,
  action text not null check (action in ('insert', 'update', 'delete')),
  table_name text not null,
  row_id integer not null,
  before text,
  -- For an insert, only a digest of the row.
  after text
, row_key text) strict;
CREATE TABLE _jobs (
  name text primary key,
  ran_at text not null,
  succeeded_at text,
  -- Null if the last run went well.
  error text
) strict, without rowid;
CREATE TABLE _announced (
  topic text not null,
  key text not null,
  primary key (topic, key)
) strict, without rowid;
CREATE TABLE _outbox (
  id integer primary key autoincrement,
  -- A hash of the URL, which holds a secret.
  destination text not null,
  title text not null,
  body text not null,
  created_at text not null,
  attempts integer not null default 0,
  next_attempt_at text not null
) strict;
CREATE TABLE reflections (
  id integer primary key autoincrement,
  created_at text not null
    constraint "created_at is a UTC time like 2026-03-01T20:30:00Z"
    check (created_at is strftime('%Y-%m-%dT%H:%M:%SZ', created_at, '+0 days')),
  agent text not null,
  messages integer not null,
  commits integer not null,
  kept integer not null,
  dropped integer not null,
  -- How many were dropped for each reason.
  reasons text not null default '{}' check (json_type(reasons) = 'object'),
  suggested integer not null,
  set_aside integer not null,
  undone_at text
    constraint "undone_at is a UTC time like 2026-03-01T20:30:00Z"
    check (undone_at is strftime('%Y-%m-%dT%H:%M:%SZ', undone_at, '+0 days'))
) strict;
CREATE TABLE _reflection_cursors (
  lane text primary key,
  message_id integer not null default 0,
  -- The number of the last rejected cycle that message_id already accounts for.
  settled_proposal integer not null default 0
) strict, without rowid;
CREATE TABLE _reflection_debts (
  message_id integer primary key,
  failures integer not null
) strict;
CREATE TABLE _reflected_commits (
  sha text primary key
) strict, without rowid;
CREATE TABLE suggestions (
  id integer primary key autoincrement,
  title text not null,
  body text not null,
  created_at text not null
    constraint "created_at is a UTC time like 2026-03-01T20:30:00Z"
    check (created_at is strftime('%Y-%m-%dT%H:%M:%SZ', created_at, '+0 days')),
  -- The dedupe key of its task, and the mark by which its issue is found again.
  key text not null unique,
  proposed_at text
    constraint "proposed_at is a UTC time like 2026-03-01T20:30:00Z"
    check (proposed_at is strftime('%Y-%m-%dT%H:%M:%SZ', proposed_at, '+0 days'))
) strict;
CREATE TABLE github_issues (
  key text primary key,
  repository text not null,
  title text not null,
  body text not null,
  url text,
  approved_at text not null
    constraint "approved_at is a UTC time like 2026-03-01T20:30:00Z"
    check (approved_at is strftime('%Y-%m-%dT%H:%M:%SZ', approved_at, '+0 days')),
  attempted_at text
    constraint "attempted_at is a UTC time like 2026-03-01T20:30:00Z"
    check (attempted_at is strftime('%Y-%m-%dT%H:%M:%SZ', attempted_at, '+0 days'))
) strict;
CREATE TABLE shares (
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
CREATE TABLE _revisions (
  id integer primary key autoincrement,
  table_name text not null,
  row_id integer not null,
  field text not null,
  before any,
  agent text,
  created_at text not null default (strftime('%Y-%m-%dT%H:%M:%SZ', 'now'))
) strict;
CREATE TABLE _memory_summaries (
  memory_id integer primary key,
  -- Python has yet to write it afresh.
  is_stale integer not null default 1,
  -- Something that it quoted has been deleted or made private, so no older copy of it may be shown.
  is_withdrawn integer not null default 0
) strict;
CREATE TABLE _tag_keys (
  tag_id integer primary key,
  key text
) strict;
CREATE TABLE _memory_meanings (
  memory_id integer primary key,
  slot integer not null,
  seq integer not null default 0,
  vector blob,
  words blob
) strict;
CREATE VIRTUAL TABLE interactions_fts using fts5 (
  subject, summary, tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE VIRTUAL TABLE tasks_fts using fts5 (
  title, project, tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE VIRTUAL TABLE content_items_fts using fts5 (
  title, topic, notes, tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE TABLE _undoable (
  proposal_id text primary key,
  applied_at text not null,
  -- Its summary with the names in it, which the proposal loses when those rows are deleted.
  summary text not null,
  -- Set while an undo in another file is being committed: what it is to leave behind.
  undoing text
) strict;
CREATE TABLE task_contacts (
  id integer primary key autoincrement,
  task_id integer not null references tasks (id) on delete cascade,
  contact_id integer not null references contacts (id) on delete cascade,
  unique (task_id, contact_id)
) strict;
CREATE TABLE _task_line (
  id integer primary key,
  -- 0: nothing holds it. 1: it waits for another task. 2: it has failed, or it waits, directly or
  -- through open tasks, for one that has failed or been cancelled.
  hold integer not null,
  priority integer not null,
  created_at text not null,
  type text collate nocase,
  skill text collate nocase,
  project text collate nocase,
  ready_at text,
  due_at text,
  -- These were true at some time. Readers find by index the rows for which they no longer are,
  -- whatever clock is used. Claims and upkeep bring them up to date.
  is_deferred integer not null,
  is_overdue integer not null,
  state text generated always as (
    iif(hold = 2, 'stuck', iif(hold = 1 or is_deferred, 'later', 'next'))
  ) stored
) strict;
CREATE TABLE _task_counts (
  state text primary key,
  total integer not null default 0
) strict, without rowid;
CREATE TABLE memory_lines (
  id integer primary key autoincrement,
  memory_id integer not null,
  file text not null,
  -- Hashes of the line alone, of the line with its headings, of whom its note is about, and of
  -- its tags and the like. A null key is a line that may be in this file, until it is read again.
  key text,
  wording text,
  about text,
  labels text,
  is_struck integer not null default 0 check (is_struck in (0, 1)),
  removed_at text,
  -- The memory's superseded_at, if it was this line that ended it.
  ended_at text
) strict;
CREATE TABLE task_lines (
  id integer primary key autoincrement,
  task_id integer,
  file text not null,
  key text,
  wording text,
  -- As the file last had it. Only a change here changes the task.
  box text not null default 'open' check (box in ('open', 'done', 'cancelled')),
  removed_at text,
  -- The task's finished_at, if it was cancelled because this line was removed.
  ended_at text
) strict;
CREATE TABLE _accounts (
  id integer primary key autoincrement,
  key text not null unique,
  name text not null unique collate nocase,
  kind text not null check (kind in ('imap', 'ics', 'caldav', 'carddav', 'dav')),
  added_at text not null,
  tried_at text,
  -- When the last sync that succeeded began.
  synced_at text,
  -- Null unless the last sync failed.
  error text
) strict;
CREATE TABLE events (
  id integer primary key autoincrement,
  title text,
  starts_at text not null
    constraint "starts_at is a UTC time like 2026-03-01T20:30:00Z"
    check (starts_at is strftime('%Y-%m-%dT%H:%M:%SZ', starts_at, '+0 days')),
  day text constraint "day is a date like 2026-03-01" check (day is date(day, '+0 days')),
  state text not null default 'listed' check (state in ('listed', 'logged', 'cancelled')),
  attendees text not null default '[]' check (json_type(attendees) = 'array'),
  -- The rest is null for an event that was added by hand.
  series text,
  occurrence text,
  calendar text,
  sequence integer,
  digest text,
  unique (series, occurrence)
) strict;
CREATE TABLE _repricings (
  id integer primary key,
  pattern text not null,
  -- The mistaken price, as JSON, if only the calls that were priced from it are to be redone.
  mistaken text,
  -- The calls that are left have ids after the first, up to the second.
  after_id integer not null default 0,
  last_id integer not null
) strict;
CREATE TABLE _review_decisions (
  id integer primary key autoincrement,
  decision text not null,
  memory_id integer not null,
  other_id integer,
  created_at text not null
) strict;
insert into "schema_migrations" ("version", "name", "applied_at") values
(1, '0001_core', '2026-12-30T02:27:12Z'),
(2, '0002_memory', '2026-12-30T02:27:12Z'),
(3, '0003_crm', '2026-12-30T02:27:12Z'),
(4, '0004_tasks', '2026-12-30T02:27:12Z'),
(5, '0005_content', '2026-12-30T02:27:12Z'),
(6, '0006_costs', '2026-12-30T02:27:12Z'),
(7, '0007_findings', '2026-12-30T02:27:12Z'),
(8, '0008_imports', '2026-12-30T02:27:12Z'),
(9, '0009_upkeep', '2026-12-30T02:27:12Z'),
(10, '0010_reflection', '2026-12-30T02:27:12Z'),
(11, '0011_shares', '2026-12-30T02:27:12Z'),
(12, '0012_undo', '2026-12-30T02:27:12Z'),
(13, '0013_trust', '2026-12-30T02:27:12Z'),
(14, '0014_pause', '2026-12-30T02:27:12Z'),
(15, '0015_scratch_history', '2026-12-30T02:27:12Z'),
(16, '0016_recall', '2026-12-30T02:27:12Z'),
(17, '0017_web_searches', '2026-12-30T02:27:12Z'),
(18, '0018_approvals', '2026-12-30T02:27:12Z'),
(19, '0019_drafts', '2026-12-30T02:27:12Z'),
(20, '0020_people', '2026-12-30T02:27:12Z'),
(21, '0021_reminders', '2026-12-30T02:27:12Z'),
(22, '0022_archives', '2026-12-30T02:27:12Z'),
(23, '0023_notes', '2026-12-30T02:27:12Z'),
(24, '0024_accounts', '2026-12-30T02:27:12Z'),
(25, '0025_contact_list', '2026-12-30T02:27:12Z'),
(26, '0026_memory_pages', '2026-12-30T02:27:12Z');
insert into "_state" ("key", "value") values
('backed_up_at', NULL),
('cold_checked_on', NULL),
('digest', NULL),
('embedding_model', NULL),
('erasure', 'due'),
('strict', 'off'),
('timezone', 'Europe/Lisbon');
insert into "_zone_offsets" ("starts_at", "seconds") values
('', 3600),
('1976-09-26T00:00:00Z', 0),
('1977-03-27T00:00:00Z', 3600),
('1977-09-25T00:00:00Z', 0),
('1978-04-02T01:00:00Z', 3600),
('1978-10-01T01:00:00Z', 0),
('1979-04-01T01:00:00Z', 3600),
('1979-09-30T01:00:00Z', 0),
('1980-04-06T01:00:00Z', 3600),
('1980-09-28T01:00:00Z', 0),
('1981-03-29T00:00:00Z', 3600),
('1981-09-27T00:00:00Z', 0),
('1982-03-28T00:00:00Z', 3600),
('1982-09-26T00:00:00Z', 0),
('1983-03-27T00:00:00Z', 3600),
('1983-09-25T00:00:00Z', 0),
('1984-03-25T00:00:00Z', 3600),
('1984-09-30T00:00:00Z', 0),
('1985-03-31T00:00:00Z', 3600),
('1985-09-29T00:00:00Z', 0),
('1986-03-30T01:00:00Z', 3600),
('1986-09-28T01:00:00Z', 0),
('1987-03-29T01:00:00Z', 3600),
('1987-09-27T01:00:00Z', 0),
('1988-03-27T01:00:00Z', 3600),
('1988-09-25T01:00:00Z', 0),
('1989-03-26T01:00:00Z', 3600),
('1989-09-24T01:00:00Z', 0),
('1990-03-25T01:00:00Z', 3600),
('1990-09-30T01:00:00Z', 0),
('1991-03-31T01:00:00Z', 3600),
('1991-09-29T01:00:00Z', 0),
('1992-03-29T01:00:00Z', 3600),
('1993-03-28T01:00:00Z', 7200),
('1993-09-26T01:00:00Z', 3600),
('1994-03-27T01:00:00Z', 7200),
('1994-09-25T01:00:00Z', 3600),
('1995-03-26T01:00:00Z', 7200),
('1995-09-24T01:00:00Z', 3600),
('1996-10-27T01:00:00Z', 0),
('1997-03-30T01:00:00Z', 3600),
('1997-10-26T01:00:00Z', 0),
('1998-03-29T01:00:00Z', 3600),
('1998-10-25T01:00:00Z', 0),
('1999-03-28T01:00:00Z', 3600),
('1999-10-31T01:00:00Z', 0),
('2000-03-26T01:00:00Z', 3600),
('2000-10-29T01:00:00Z', 0),
('2001-03-25T01:00:00Z', 3600),
('2001-10-28T01:00:00Z', 0),
('2002-03-31T01:00:00Z', 3600),
('2002-10-27T01:00:00Z', 0),
('2003-03-30T01:00:00Z', 3600),
('2003-10-26T01:00:00Z', 0),
('2004-03-28T01:00:00Z', 3600),
('2004-10-31T01:00:00Z', 0),
('2005-03-27T01:00:00Z', 3600),
('2005-10-30T01:00:00Z', 0),
('2006-03-26T01:00:00Z', 3600),
('2006-10-29T01:00:00Z', 0),
('2007-03-25T01:00:00Z', 3600),
('2007-10-28T01:00:00Z', 0),
('2008-03-30T01:00:00Z', 3600),
('2008-10-26T01:00:00Z', 0),
('2009-03-29T01:00:00Z', 3600),
('2009-10-25T01:00:00Z', 0),
('2010-03-28T01:00:00Z', 3600),
('2010-10-31T01:00:00Z', 0),
('2011-03-27T01:00:00Z', 3600),
('2011-10-30T01:00:00Z', 0),
('2012-03-25T01:00:00Z', 3600),
('2012-10-28T01:00:00Z', 0),
('2013-03-31T01:00:00Z', 3600),
('2013-10-27T01:00:00Z', 0),
('2014-03-30T01:00:00Z', 3600),
('2014-10-26T01:00:00Z', 0),
('2015-03-29T01:00:00Z', 3600),
('2015-10-25T01:00:00Z', 0),
('2016-03-27T01:00:00Z', 3600),
('2016-10-30T01:00:00Z', 0),
('2017-03-26T01:00:00Z', 3600),
('2017-10-29T01:00:00Z', 0),
('2018-03-25T01:00:00Z', 3600),
('2018-10-28T01:00:00Z', 0),
('2019-03-31T01:00:00Z', 3600),
('2019-10-27T01:00:00Z', 0),
('2020-03-29T01:00:00Z', 3600),
('2020-10-25T01:00:00Z', 0),
('2021-03-28T01:00:00Z', 3600),
('2021-10-31T01:00:00Z', 0),
('2022-03-27T01:00:00Z', 3600),
('2022-10-30T01:00:00Z', 0),
('2023-03-26T01:00:00Z', 3600),
('2023-10-29T01:00:00Z', 0),
('2024-03-31T01:00:00Z', 3600),
('2024-10-27T01:00:00Z', 0),
('2025-03-30T01:00:00Z', 3600),
('2025-10-26T01:00:00Z', 0),
('2026-03-29T01:00:00Z', 3600),
('2026-10-25T01:00:00Z', 0),
('2027-03-28T01:00:00Z', 3600),
('2027-10-31T01:00:00Z', 0),
('2028-03-26T01:00:00Z', 3600),
('2028-10-29T01:00:00Z', 0),
('2029-03-25T01:00:00Z', 3600),
('2029-10-28T01:00:00Z', 0),
('2030-03-31T01:00:00Z', 3600),
('2030-10-27T01:00:00Z', 0),
('2031-03-30T01:00:00Z', 3600),
('2031-10-26T01:00:00Z', 0),
('2032-03-28T01:00:00Z', 3600),
('2032-10-31T01:00:00Z', 0),
('2033-03-27T01:00:00Z', 3600),
('2033-10-30T01:00:00Z', 0),
('2034-03-26T01:00:00Z', 3600),
('2034-10-29T01:00:00Z', 0),
('2035-03-25T01:00:00Z', 3600),
('2035-10-28T01:00:00Z', 0),
('2036-03-30T01:00:00Z', 3600),
('2036-10-26T01:00:00Z', 0),
('2037-03-29T01:00:00Z', 3600),
('2037-10-25T01:00:00Z', 0),
('2038-03-28T01:00:00Z', 3600),
('2038-10-31T01:00:00Z', 0),
('2039-03-27T01:00:00Z', 3600),
('2039-10-30T01:00:00Z', 0),
('2040-03-25T01:00:00Z', 3600),
('2040-10-28T01:00:00Z', 0),
('2041-03-31T01:00:00Z', 3600),
('2041-10-27T01:00:00Z', 0),
('2042-03-30T01:00:00Z', 3600),
('2042-10-26T01:00:00Z', 0),
('2043-03-29T01:00:00Z', 3600),
('2043-10-25T01:00:00Z', 0),
('2044-03-27T01:00:00Z', 3600),
('2044-10-30T01:00:00Z', 0),
('2045-03-26T01:00:00Z', 3600),
('2045-10-29T01:00:00Z', 0),
('2046-03-25T01:00:00Z', 3600),
('2046-10-28T01:00:00Z', 0),
('2047-03-31T01:00:00Z', 3600),
('2047-10-27T01:00:00Z', 0),
('2048-03-29T01:00:00Z', 3600),
('2048-10-25T01:00:00Z', 0),
('2049-03-28T01:00:00Z', 3600),
('2049-10-31T01:00:00Z', 0),
('2050-03-27T01:00:00Z', 3600),
('2050-10-30T01:00:00Z', 0),
('2051-03-26T01:00:00Z', 3600),
('2051-10-29T01:00:00Z', 0),
('2052-03-31T01:00:00Z', 3600),
('2052-10-27T01:00:00Z', 0),
('2053-03-30T01:00:00Z', 3600),
('2053-10-26T01:00:00Z', 0),
('2054-03-29T01:00:00Z', 3600),
('2054-10-25T01:00:00Z', 0),
('2055-03-28T01:00:00Z', 3600),
('2055-10-31T01:00:00Z', 0),
('2056-03-26T01:00:00Z', 3600),
('2056-10-29T01:00:00Z', 0),
('2057-03-25T01:00:00Z', 3600),
('2057-10-28T01:00:00Z', 0),
('2058-03-31T01:00:00Z', 3600),
('2058-10-27T01:00:00Z', 0),
('2059-03-30T01:00:00Z', 3600),
('2059-10-26T01:00:00Z', 0),
('2060-03-28T01:00:00Z', 3600),
('2060-10-31T01:00:00Z', 0),
('2061-03-27T01:00:00Z', 3600),
('2061-10-30T01:00:00Z', 0),
('2062-03-26T01:00:00Z', 3600),
('2062-10-29T01:00:00Z', 0),
('2063-03-25T01:00:00Z', 3600),
('2063-10-28T01:00:00Z', 0),
('2064-03-30T01:00:00Z', 3600),
('2064-10-26T01:00:00Z', 0),
('2065-03-29T01:00:00Z', 3600),
('2065-10-25T01:00:00Z', 0),
('2066-03-28T01:00:00Z', 3600),
('2066-10-31T01:00:00Z', 0),
('2067-03-27T01:00:00Z', 3600),
('2067-10-30T01:00:00Z', 0),
('2068-03-25T01:00:00Z', 3600),
('2068-10-28T01:00:00Z', 0),
('2069-03-31T01:00:00Z', 3600),
('2069-10-27T01:00:00Z', 0),
('2070-03-30T01:00:00Z', 3600),
('2070-10-26T01:00:00Z', 0),
('2071-03-29T01:00:00Z', 3600),
('2071-10-25T01:00:00Z', 0),
('2072-03-27T01:00:00Z', 3600),
('2072-10-30T01:00:00Z', 0),
('2073-03-26T01:00:00Z', 3600),
('2073-10-29T01:00:00Z', 0),
('2074-03-25T01:00:00Z', 3600),
('2074-10-28T01:00:00Z', 0),
('2075-03-31T01:00:00Z', 3600),
('2075-10-27T01:00:00Z', 0),
('2076-03-29T01:00:00Z', 3600),
('2076-10-25T01:00:00Z', 0),
('2077-03-28T01:00:00Z', 3600),
('2077-10-31T01:00:00Z', 0),
('2078-03-27T01:00:00Z', 3600),
('2078-10-30T01:00:00Z', 0),
('2079-03-26T01:00:00Z', 3600),
('2079-10-29T01:00:00Z', 0),
('2080-03-31T01:00:00Z', 3600),
('2080-10-27T01:00:00Z', 0),
('2081-03-30T01:00:00Z', 3600),
('2081-10-26T01:00:00Z', 0),
('2082-03-29T01:00:00Z', 3600),
('2082-10-25T01:00:00Z', 0),
('2083-03-28T01:00:00Z', 3600),
('2083-10-31T01:00:00Z', 0),
('2084-03-26T01:00:00Z', 3600),
('2084-10-29T01:00:00Z', 0),
('2085-03-25T01:00:00Z', 3600),
('2085-10-28T01:00:00Z', 0),
('2086-03-31T01:00:00Z', 3600),
('2086-10-27T01:00:00Z', 0),
('2087-03-30T01:00:00Z', 3600),
('2087-10-26T01:00:00Z', 0),
('2088-03-28T01:00:00Z', 3600),
('2088-10-31T01:00:00Z', 0),
('2089-03-27T01:00:00Z', 3600),
('2089-10-30T01:00:00Z', 0),
('2090-03-26T01:00:00Z', 3600),
('2090-10-29T01:00:00Z', 0),
('2091-03-25T01:00:00Z', 3600),
('2091-10-28T01:00:00Z', 0),
('2092-03-30T01:00:00Z', 3600),
('2092-10-26T01:00:00Z', 0),
('2093-03-29T01:00:00Z', 3600),
('2093-10-25T01:00:00Z', 0),
('2094-03-28T01:00:00Z', 3600),
('2094-10-31T01:00:00Z', 0),
('2095-03-27T01:00:00Z', 3600),
('2095-10-30T01:00:00Z', 0),
('2096-03-25T01:00:00Z', 3600),
('2096-10-28T01:00:00Z', 0),
('2097-03-31T01:00:00Z', 3600),
('2097-10-27T01:00:00Z', 0),
('2098-03-30T01:00:00Z', 3600),
('2098-10-26T01:00:00Z', 0),
('2099-03-29T01:00:00Z', 3600),
('2099-10-25T01:00:00Z', 0);
insert into "agents" ("name", "scopes", "created_at", "paused_at") values
('main', '["*:write"]', '2026-12-30T02:27:12Z', NULL),
('second', '["*:write"]', '2026-12-30T02:27:14Z', NULL),
('remote', '["*:write"]', '2026-12-30T02:27:14Z', NULL);
insert into "policies" ("agent", "operation", "decision") values
('main', 'memory.forget', 'deny');
insert into "proposals" ("number", "id", "state", "agent", "operation", "reason", "revision", "created_at", "expires_at", "decided_by", "decided_at", "note", "request_hash", "effect", "result", "fingerprint", "mentions", "args", "extended_at", "undone_at", "extensions", "shown_revision") values
(1, 'p0443645f8f56', 'applied', 'main', 'scratch.write', 'Leads from the trade fair.', 1, '2026-12-30T02:27:14Z', '2027-01-06T02:27:14Z', 'owner', '2026-12-30T02:27:14Z', NULL, '1fea6ad906802981d33be4d89ab54ee668f6ed0e56c9d8d90e997074007bb6c1', '{"summary": "Creates the table leads; adds 40 rows to leads", "steps": [{"action": "create", "table": "leads", "summary": "Creates the table leads", "rows": 0, "cascade": false, "columns": ["id integer", "name text", "city text", "score integer", "status text default ''new''"], "sample": []}, {"action": "insert", "table": "leads", "summary": "Adds 40 rows to leads", "rows": 40, "cascade": false, "columns": [], "sample": [{"label": "Alder Bakery", "before": null, "after": {"id": 1, "name": "Alder Bakery", "city": "Leeds", "score": 51, "status": "new"}}, {"label": "Alder Books", "before": null, "after": {"id": 2, "name": "Alder Books", "city": "Cardiff", "score": 82, "status": "new"}}, {"label": "Alder Cycles", "before": null, "after": {"id": 3, "name": "Alder Cycles", "city": "Leeds", "score": 19, "status": "new"}}, {"label": "Alder Dental", "before": null, "after": {"id": 4, "name": "Alder Dental", "city": "Leeds", "score": 34, "status": "new"}}, {"label": "Alder Studio", "before": null, "after": {"id": 5, "name": "Alder Studio", "city": "York", "score": 67, "status": "new"}}, {"label": "Harbour Bakery", "before": null, "after": {"id": 6, "name": "Harbour Bakery", "city": "York", "score": 8, "status": "new"}}, {"label": "Harbour Books", "before": null, "after": {"id": 7, "name": "Harbour Books", "city": "Cardiff", "score": 5, "status": "new"}}, {"label": "Harbour Cycles", "before": null, "after": {"id": 8, "name": "Harbour Cycles", "city": "York", "score": 92, "status": "new"}}, {"label": "Harbour Dental", "before": null, "after": {"id": 9, "name": "Harbour Dental", "city": "York", "score": 56, "status": "new"}}, {"label": "Harbour Studio", "before": null, "after": {"id": 10, "name": "Harbour Studio", "city": "Leeds", "score": 98, "status": "new"}}, {"label": "Juniper Bakery", "before": null, "after": {"id": 11, "name": "Juniper Bakery", "city": "Cardiff", "score": 58, "status": "new"}}, {"label": "Juniper Books", "before": null, "after": {"id": 12, "name": "Juniper Books", "city": "Leeds", "score": 53, "status": "new"}}, {"label": "Juniper Cycles", "before": null, "after": {"id": 13, "name": "Juniper Cycles", "city": "Leeds", "score": 20, "status": "new"}}, {"label": "Juniper Dental", "before": null, "after": {"id": 14, "name": "Juniper Dental", "city": "Leeds", "score": 5, "status": "new"}}, {"label": "Juniper Studio", "before": null, "after": {"id": 15, "name": "Juniper Studio", "city": "Leeds", "score": 48, "status": "new"}}, {"label": "Kestrel Bakery", "before": null, "after": {"id": 16, "name": "Kestrel Bakery", "city": "York", "score": 20, "status": "new"}}, {"label": "Kestrel Books", "before": null, "after": {"id": 17, "name": "Kestrel Books", "city": "Cardiff", "score": 96, "status": "new"}}, {"label": "Kestrel Cycles", "before": null, "after": {"id": 18, "name": "Kestrel Cycles", "city": "Bristol", "score": 99, "status": "new"}}, {"label": "Kestrel Dental", "before": null, "after": {"id": 19, "name": "Kestrel Dental", "city": "Leeds", "score": 37, "status": "new"}}, {"label": "Kestrel Studio", "before": null, "after": {"id": 20, "name": "Kestrel Studio", "city": "Leeds", "score": 13, "status": "new"}}, {"label": "Meadow Bakery", "before": null, "after": {"id": 21, "name": "Meadow Bakery", "city": "York", "score": 54, "status": "new"}}, {"label": "Meadow Books", "before": null, "after": {"id": 22, "name": "Meadow Books", "city": "Bristol", "score": 51, "status": "new"}}, {"label": "Meadow Cycles", "before": null, "after": {"id": 23, "name": "Meadow Cycles", "city": "York", "score": 40, "status": "new"}}, {"label": "Meadow Dental", "before": null, "after": {"id": 24, "name": "Meadow Dental", "city": "Bristol", "score": 40, "status": "new"}}, {"label": "Meadow Studio", "before": null, "after": {"id": 25, "name": "Meadow Studio", "city": "Bristol", "score": 11, "status": "new"}}, {"label": "Orchard Bakery", "before": null, "after": {"id": 26, "name": "Orchard Bakery", "city": "Leeds", "score": 86, "status": "new"}}, {"label": "Orchard Books", "before": null, "after": {"id": 27, "name": "Orchard Books", "city": "Cardiff", "score": 36, "status": "new"}}, {"label": "Orchard Cycles", "before": null, "after": {"id": 28, "name": "Orchard Cycles", "city": "Leeds", "score": 60, "status": "new"}}, {"label": "Orchard Dental", "before": null, "after": {"id": 29, "name": "Orchard Dental", "city": "Leeds", "score": 29, "status": "new"}}, {"label": "Orchard Studio", "before": null, "after": {"id": 30, "name": "Orchard Studio", "city": "Leeds", "score": 59, "status": "new"}}, {"label": "Rook Bakery", "before": null, "after": {"id": 31, "name": "Rook Bakery", "city": "Bristol", "score": 85, "status": "new"}}, {"label": "Rook Books", "before": null, "after": {"id": 32, "name": "Rook Books", "city": "York", "score": 75, "status": "new"}}, {"label": "Rook Cycles", "before": null, "after": {"id": 33, "name": "Rook Cycles", "city": "Cardiff", "score": 97, "status": "new"}}, {"label": "Rook Dental", "before": null, "after": {"id": 34, "name": "Rook Dental", "city": "Bristol", "score": 11, "status": "new"}}, {"label": "Rook Studio", "before": null, "after": {"id": 35, "name": "Rook Studio", "city": "York", "score": 62, "status": "new"}}, {"label": "Wren Bakery", "before": null, "after": {"id": 36, "name": "Wren Bakery", "city": "Cardiff", "score": 87, "status": "new"}}, {"label": "Wren Books", "before": null, "after": {"id": 37, "name": "Wren Books", "city": "Leeds", "score": 67, "status": "new"}}, {"label": "Wren Cycles", "before": null, "after": {"id": 38, "name": "Wren Cycles", "city": "Bristol", "score": 75, "status": "new"}}, {"label": "Wren Dental", "before": null, "after": {"id": 39, "name": "Wren Dental", "city": "Cardiff", "score": 26, "status": "new"}}, {"label": "Wren Studio", "before": null, "after": {"id": 40, "name": "Wren Studio", "city": "York", "score": 58, "status": "new"}}]}], "warnings": [], "destructive": false, "irreversible": null}', NULL, NULL, '[]', '{"reason": "Leads from the trade fair.", "statements": [{"sql": "create table leads (id integer primary key, name text not null, city text, score integer, status text default ''new'')"}, {"sql": "insert into leads (name, city, score) select json_extract(value, ''$.name''), json_extract(value, ''$.city''), json_extract(value, ''$.score'') from json_each(:leads)", "params": {"leads": [{"name": "Alder Bakery", "city": "Leeds", "score": 51}, {"name": "Alder Books", "city": "Cardiff", "score": 82}, {"name": "Alder Cycles", "city": "Leeds", "score": 19}, {"name": "Alder Dental", "city": "Leeds", "score": 34}, {"name": "Alder Studio", "city": "York", "score": 67}, {"name": "Harbour Bakery", "city": "York", "score": 8}, {"name": "Harbour Books", "city": "Cardiff", "score": 5}, {"name": "Harbour Cycles", "city": "York", "score": 92}, {"name": "Harbour Dental", "city": "York", "score": 56}, {"name": "Harbour Studio", "city": "Leeds", "score": 98}, {"name": "Juniper Bakery", "city": "Cardiff", "score": 58}, {"name": "Juniper Books", "city": "Leeds", "score": 53}, {"name": "Juniper Cycles", "city": "Leeds", "score": 20}, {"name": "Juniper Dental", "city": "Leeds", "score": 5}, {"name": "Juniper Studio", "city": "Leeds", "score": 48}, {"name": "Kestrel Bakery", "city": "York", "score": 20}, {"name": "Kestrel Books", "city": "Cardiff", "score": 96}, {"name": "Kestrel Cycles", "city": "Bristol", "score": 99}, {"name": "Kestrel Dental", "city": "Leeds", "score": 37}, {"name": "Kestrel Studio", "city": "Leeds", "score": 13}, {"name": "Meadow Bakery", "city": "York", "score": 54}, {"name": "Meadow Books", "city": "Bristol", "score": 51}, {"name": "Meadow Cycles", "city": "York", "score": 40}, {"name": "Meadow Dental", "city": "Bristol", "score": 40}, {"name": "Meadow Studio", "city": "Bristol", "score": 11}, {"name": "Orchard Bakery", "city": "Leeds", "score": 86}, {"name": "Orchard Books", "city": "Cardiff", "score": 36}, {"name": "Orchard Cycles", "city": "Leeds", "score": 60}, {"name": "Orchard Dental", "city": "Leeds", "score": 29}, {"name": "Orchard Studio", "city": "Leeds", "score": 59}, {"name": "Rook Bakery", "city": "Bristol", "score": 85}, {"name": "Rook Books", "city": "York", "score": 75}, {"name": "Rook Cycles", "city": "Cardiff", "score": 97}, {"name": "Rook Dental", "city": "Bristol", "score": 11}, {"name": "Rook Studio", "city": "York", "score": 62}, {"name": "Wren Bakery", "city": "Cardiff", "score": 87}, {"name": "Wren Books", "city": "Leeds", "score": 67}, {"name": "Wren Cycles", "city": "Bristol", "score": 75}, {"name": "Wren Dental", "city": "Cardiff", "score": 26}, {"name": "Wren Studio", "city": "York", "score": 58}]}}]}', NULL, NULL, '[]', NULL),
(2, 'p05e0a952ad5a', 'pending', 'main', 'scratch.write', 'These scored well enough to write to.', 1, '2026-12-30T02:27:14Z', '2027-01-06T02:27:14Z', NULL, NULL, NULL, '3d3fd60a88a374a952e64102c14e7c5e6a764dc862f5bc3247d683682637bf91', '{"summary": "Changes 35 of 40 rows in leads", "steps": [{"action": "update", "table": "leads", "summary": "Changes 35 of 40 rows in leads", "rows": 35, "cascade": false, "columns": [], "sample": [{"label": "Alder Bakery (id 1)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Alder Books (id 2)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Alder Cycles (id 3)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Alder Dental (id 4)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Alder Studio (id 5)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Harbour Cycles (id 8)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Harbour Dental (id 9)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Harbour Studio (id 10)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Juniper Bakery (id 11)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Juniper Books (id 12)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Juniper Cycles (id 13)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Juniper Studio (id 15)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Kestrel Bakery (id 16)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Kestrel Books (id 17)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Kestrel Cycles (id 18)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Kestrel Dental (id 19)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Kestrel Studio (id 20)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Meadow Bakery (id 21)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Meadow Books (id 22)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Meadow Cycles (id 23)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Meadow Dental (id 24)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Orchard Bakery (id 26)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Orchard Books (id 27)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Orchard Cycles (id 28)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Orchard Dental (id 29)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Orchard Studio (id 30)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Rook Bakery (id 31)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Rook Books (id 32)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Rook Cycles (id 33)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Rook Studio (id 35)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Wren Bakery (id 36)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Wren Books (id 37)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Wren Cycles (id 38)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Wren Dental (id 39)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Wren Studio (id 40)", "before": {"status": "new"}, "after": {"status": "qualified"}}]}], "warnings": [], "destructive": false, "irreversible": null}', NULL, '{"2 update leads/before/id": {"": "8f855639729abff98ed6241f"}, "2 update leads/before/name": {"": "45e94d263172180271b313c8"}, "2 update leads/before/city": {"": "0cf5cefe216a14cbb6ee2451"}, "2 update leads/before/score": {"": "e73f5c860f3c1f60e125fe00"}, "2 update leads/before/status": {"": "3c79064a90e3edaaf437ed10"}, "2 update leads/after/id": {"": "8f855639729abff98ed6241f"}, "2 update leads/after/name": {"": "45e94d263172180271b313c8"}, "2 update leads/after/city": {"": "0cf5cefe216a14cbb6ee2451"}, "2 update leads/after/score": {"": "e73f5c860f3c1f60e125fe00"}, "2 update leads/after/status": {"": "3f87a2fdc5e506a84c5ac6a8"}, "2 update leads": {"": "2d9383f29e328b59f89263d4"}}', '[]', '{"reason": "These scored well enough to write to.", "statements": [{"sql": "update leads set status = ''qualified'' where score >= :least", "params": {"least": 12}}]}', NULL, NULL, '[]', NULL),
(3, 'p27000fe34962', 'pending', 'main', 'scratch.write', 'I need somewhere to keep phone numbers.', 2, '2026-12-30T02:27:14Z', '2027-01-06T02:27:14Z', NULL, NULL, NULL, 'a8df98fcb702187e9cc1efb161e2972e2693a744143eaadf1fbaf4686f87d2bf', '{"summary": "Creates the table sales_leads_v2; adds 3 rows to sales_leads_v2", "steps": [{"action": "create", "table": "sales_leads_v2", "summary": "Creates the table sales_leads_v2", "rows": 0, "cascade": false, "columns": ["id integer", "name text", "city text", "phone text"], "sample": []}, {"action": "insert", "table": "sales_leads_v2", "summary": "Adds 3 rows to sales_leads_v2", "rows": 3, "cascade": false, "columns": [], "sample": [{"label": "Alder Bakery", "before": null, "after": {"id": 1, "name": "Alder Bakery", "city": "Leeds", "phone": null}}, {"label": "Alder Books", "before": null, "after": {"id": 2, "name": "Alder Books", "city": "Cardiff", "phone": null}}, {"label": "Alder Cycles", "before": null, "after": {"id": 3, "name": "Alder Cycles", "city": "Leeds", "phone": null}}]}], "warnings": ["The new table sales_leads_v2 resembles the table leads (a similar name). Adding a column or rows to leads may be better."], "destructive": false, "irreversible": null}', NULL, '{"exact": {"": "3767ef499ba505ec9ae9fd82928a5cb63ec8fddbce80074fca3550aa82a7ccb61"}}', '[]', '{"reason": "I need somewhere to keep phone numbers.", "statements": [{"sql": "create table sales_leads_v2 (id integer primary key, name text, city text, phone text)"}, {"sql": "insert into sales_leads_v2 (name, city) select name, city from leads where id <= 3"}]}', '2026-12-30T02:27:14Z', NULL, '[[1,"2026-12-30T02:27:14Z",0]]', NULL),
(4, 'p94c0b91431f2', 'pending', 'main', 'crm.delete_contact', 'Her address now bounces.', 1, '2026-12-30T02:27:14Z', '2027-01-06T02:27:14Z', NULL, NULL, NULL, '1800c0d121b866bff8164bb5a6e7d41888892c3875b30395a38da92c49a69bfb', '{"summary": "Deletes 1 of 14 rows in contacts; cascades to 4 more rows", "steps": [{"action": "delete", "table": "contacts", "summary": "Deletes 1 of 14 rows in contacts", "rows": 1, "cascade": false, "columns": [], "sample": [{"label": "Hana Svoboda (id 12)", "before": {"id": 12, "name": "Hana Svoboda", "company": "Brno Makerspace", "title": null, "location": "Brno", "address": null, "birthday": null, "keep_in_touch_days": null, "snoozed_until": null, "relationship_strength": 3, "notes": null, "extra": "{}", "uid": "agentmem-dcd0ccbec9e872bde2edeb28", "agent": "main", "created_at": "2026-12-30T02:27:13Z", "updated_at": "2026-12-30T02:27:13Z", "deceased": 0, "died_on": null, "nickname": null}, "after": null, "name": "Hana Svoboda"}]}, {"action": "delete", "table": "contact_emails", "summary": "Deletes 1 of 15 rows in contact_emails", "rows": 1, "cascade": true, "columns": [], "sample": [{"label": "hana@example.com (id 12)", "before": {"id": 12, "contact_id": 12, "email": "hana@example.com"}, "after": null, "name": "hana@example.com"}]}, {"action": "delete", "table": "contact_tags", "summary": "Deletes 1 of 15 rows in contact_tags", "rows": 1, "cascade": true, "columns": [], "sample": [{"label": "id 15", "before": {"id": 15, "contact_id": 12, "tag_id": 9}, "after": null, "name": ""}]}, {"action": "delete", "table": "interactions", "summary": "Deletes 2 of 69 rows in interactions", "rows": 2, "cascade": true, "columns": [], "sample": [{"label": "Quick question (id 66)", "before": {"id": 66, "contact_id": 12, "type": "message", "occurred_at": "2026-06-03T00:27:12Z", "subject": "Quick question", "summary": "Asked about pricing for small teams.", "agent": "main", "created_at": "2026-12-30T02:27:13Z"}, "after": null, "name": "Quick question"}, {"label": "Coffee (id 67)", "before": {"id": 67, "contact_id": 12, "type": "meeting", "occurred_at": "2026-03-11T22:27:12Z", "subject": "Coffee", "summary": "Agreed to speak again after the next release.", "agent": "main", "created_at": "2026-12-30T02:27:13Z"}, "after": null, "name": "Coffee"}]}], "warnings": ["Deletes 1 row in contacts, 1 row in contact_emails, 1 row in contact_tags, 2 rows in interactions."], "destructive": true, "irreversible": null, "erases": {"interactions:67": [], "interactions:66": [], "contacts:12": []}}', NULL, '{"1 delete contacts/before/id": {"": "64966aaf350c294799c55038"}, "1 delete contacts/before/name": {"": "bbc6a5f0c9a1f6235d17b5ed"}, "1 delete contacts/before/company": {"": "e355beddf8b09ad60796c5c6"}, "1 delete contacts/before/title": {"": "c829c11ebf87b6d05b7c1ac6", "empty": ""}, "1 delete contacts/before/location": {"": "1d3d162c8cacde20b90de8a5"}, "1 delete contacts/before/address": {"": "c829c11ebf87b6d05b7c1ac6", "empty": ""}, "1 delete contacts/before/birthday": {"": "c829c11ebf87b6d05b7c1ac6", "empty": ""}, "1 delete contacts/before/keep_in_touch_days": {"": "c829c11ebf87b6d05b7c1ac6", "empty": ""}, "1 delete contacts/before/snoozed_until": {"": "c829c11ebf87b6d05b7c1ac6", "empty": ""}, "1 delete contacts/before/relationship_strength": {"": "2b64a2ec66009ca439f1246b"}, "1 delete contacts/before/notes": {"": "c829c11ebf87b6d05b7c1ac6", "empty": ""}, "1 delete contacts/before/extra": {"": "8182e7e4d74d34ac55465fb3"}, "1 delete contacts/before/uid": {"": "7a4a91e9f0af7a3da2ffeb40"}, "1 delete contacts/before/agent": {"": "7fa7bfad1bbbe09e839b60f7"}, "1 delete contacts/before/created_at": {"": "7fb2e1398113dd030a4a043c"}, "1 delete contacts/before/updated_at": {"": "7fb2e1398113dd030a4a043c"}, "1 delete contacts/before/deceased": {"": "1aaa84c51f7468244d461c6d", "empty": "1aaa84c51f7468244d461c6d"}, "1 delete contacts/before/died_on": {"": "c829c11ebf87b6d05b7c1ac6", "empty": ""}, "1 delete contacts/before/nickname": {"": "c829c11ebf87b6d05b7c1ac6", "empty": ""}, "1 delete contacts": {"": "902a7e1237f375f9588bac15"}, "4 delete contact_emails/before/id": {"": "64966aaf350c294799c55038"}, "4 delete contact_emails/before/contact_id": {"": "64966aaf350c294799c55038"}, "4 delete contact_emails/before/email": {"": "44555438ada45fc09fee4404"}, "4 delete contact_emails": {"": "902a7e1237f375f9588bac15"}, "7 delete contact_tags/before/id": {"": "a9ac8de117b6d568b2428725"}, "7 delete contact_tags/before/contact_id": {"": "64966aaf350c294799c55038"}, "7 delete contact_tags/before/tag_id": {"": "d9524aac73e8451f35bd99b8"}, "7 delete contact_tags": {"": "902a7e1237f375f9588bac15"}, "10 delete interactions/before/id": {"": "0c05adb457719a7688aa2a68"}, "10 delete interactions/before/contact_id": {"": "fc18492f41eeedb3a91f812a"}, "10 delete interactions/before/type": {"": "2309c468bb50a1672e32faec"}, "10 delete interactions/before/occurred_at": {"": "c8a7715ba5e7873fa6df55a9"}, "10 delete interactions/before/subject": {"": "d32d3113eba64ff067695b66"}, "10 delete interactions/before/summary": {"": "8a0111b96de104f19ce99d8c"}, "10 delete interactions/before/agent": {"": "c448cc590276ac802a0cd88d"}, "10 delete interactions/before/created_at": {"": "f1ab239f85c550ec41d88ccd"}, "10 delete interactions": {"": "dd408cdd10937e0a880c389d"}}', '["contact_emails:12", "contact_tags:15", "contacts:12", "interactions:66", "interactions:67"]', '{"contact": "12", "reason": "Her address now bounces."}', NULL, NULL, '[]', NULL),
(5, 'p4e233b0d353c', 'pending', 'main', 'approvals.request', NULL, 1, '2026-12-30T02:27:14Z', '2027-01-06T02:27:14Z', NULL, NULL, NULL, 'f5279dc2b2af2e93172ad4d3baf87f721f9d4f569d550205e9edb5fd6719f8a6', '{"summary": "Book the boathouse", "steps": [], "warnings": [], "destructive": false, "irreversible": "the agent carries it out itself"}', NULL, '{}', '[]', '{"title": "Book the boathouse", "details": "Pay the boathouse a deposit of £150 from the company card, for 1 April."}', NULL, NULL, '[]', NULL);
insert into "audit_log" ("id", "occurred_at", "actor", "operation", "event", "proposal_id", "details") values
(1, '2026-12-30T02:27:12Z', 'main', 'agents.add', 'done', NULL, '{"agents": ["main"]}'),
(2, '2026-12-30T02:27:13Z', 'main', 'crm.add_contact', 'done', NULL, '{"contacts": [1]}'),
(3, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [1]}'),
(4, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [2]}'),
(5, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [3]}'),
(6, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [4]}'),
(7, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [5]}'),
(8, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [6]}'),
(9, '2026-12-30T02:27:13Z', 'main', 'crm.add_contact', 'done', NULL, '{"contacts": [2]}'),
(10, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [7]}'),
(11, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [8]}'),
(12, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [9]}'),
(13, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [10]}'),
(14, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [11]}'),
(15, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [12]}'),
(16, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [13]}'),
(17, '2026-12-30T02:27:13Z', 'main', 'crm.add_contact', 'done', NULL, '{"contacts": [3]}'),
(18, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [14]}'),
(19, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [15]}'),
(20, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [16]}'),
(21, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [17]}'),
(22, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [18]}'),
(23, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [19]}'),
(24, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [20]}'),
(25, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [21]}'),
(26, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [22]}'),
(27, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [23]}'),
(28, '2026-12-30T02:27:13Z', 'main', 'crm.add_contact', 'done', NULL, '{"contacts": [4]}'),
(29, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [24]}'),
(30, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [25]}'),
(31, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [26]}'),
(32, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [27]}'),
(33, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [28]}'),
(34, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [29]}'),
(35, '2026-12-30T02:27:13Z', 'main', 'crm.add_contact', 'done', NULL, '{"contacts": [5]}'),
(36, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [30]}'),
(37, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [31]}'),
(38, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [32]}'),
(39, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [33]}'),
(40, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [34]}'),
(41, '2026-12-30T02:27:13Z', 'main', 'crm.add_contact', 'done', NULL, '{"contacts": [6]}'),
(42, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [35]}'),
(43, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [36]}'),
(44, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [37]}'),
(45, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [38]}'),
(46, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [39]}'),
(47, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [40]}'),
(48, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [41]}'),
(49, '2026-12-30T02:27:13Z', 'main', 'crm.add_contact', 'done', NULL, '{"contacts": [7]}'),
(50, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [42]}'),
(51, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [43]}'),
(52, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [44]}'),
(53, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [45]}'),
(54, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [46]}'),
(55, '2026-12-30T02:27:13Z', 'main', 'crm.add_contact', 'done', NULL, '{"contacts": [8]}'),
(56, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [47]}'),
(57, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [48]}'),
(58, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [49]}'),
(59, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [50]}'),
(60, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [51]}'),
(61, '2026-12-30T02:27:13Z', 'main', 'crm.add_contact', 'done', NULL, '{"contacts": [9]}'),
(62, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [52]}'),
(63, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [53]}'),
(64, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [54]}'),
(65, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [55]}'),
(66, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [56]}'),
(67, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [57]}'),
(68, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [58]}'),
(69, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [59]}'),
(70, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [60]}'),
(71, '2026-12-30T02:27:13Z', 'main', 'crm.add_contact', 'done', NULL, '{"contacts": [10]}'),
(72, '2026-12-30T02:27:13Z', 'main', 'crm.add_contact', 'done', NULL, '{"contacts": [11]}'),
(73, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [61]}'),
(74, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [62]}'),
(75, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [63]}'),
(76, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [64]}'),
(77, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [65]}'),
(78, '2026-12-30T02:27:13Z', 'main', 'crm.add_contact', 'done', NULL, '{"contacts": [12]}'),
(79, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [66]}'),
(80, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [67]}'),
(81, '2026-12-30T02:27:13Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [68]}'),
(82, '2026-12-30T02:27:13Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [1]}'),
(83, '2026-12-30T02:27:13Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [2]}'),
(84, '2026-12-30T02:27:13Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [3]}'),
(85, '2026-12-30T02:27:13Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [4]}'),
(86, '2026-12-30T02:27:13Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [5]}'),
(87, '2026-12-30T02:27:13Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [6]}'),
(88, '2026-12-30T02:27:13Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [7]}'),
(89, '2026-12-30T02:27:13Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [8]}'),
(90, '2026-12-30T02:27:13Z', 'main', 'batch', 'done', NULL, '{}'),
(91, '2026-12-30T02:27:13Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [9]}'),
(92, '2026-12-30T02:27:13Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [10, 9]}'),
(93, '2026-12-30T02:27:13Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [11]}'),
(94, '2026-12-30T02:27:13Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [12]}'),
(95, '2026-12-30T02:27:13Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [13]}'),
(96, '2026-12-30T02:27:13Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [14]}'),
(97, '2026-12-30T02:27:13Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [15]}'),
(98, '2026-12-30T02:27:13Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [16]}'),
(99, '2026-12-30T02:27:13Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [17]}'),
(100, '2026-12-30T02:27:13Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [18]}'),
(101, '2026-12-30T02:27:13Z', 'main', 'memory.add_entity', 'done', NULL, '{"memories": [19]}'),
(102, '2026-12-30T02:27:13Z', 'main', 'memory.add_entity', 'done', NULL, '{"memories": [20]}'),
(103, '2026-12-30T02:27:13Z', 'main', 'memory.add_project', 'done', NULL, '{"memories": [21]}'),
(104, '2026-12-30T02:27:13Z', 'main', 'memory.add_project', 'done', NULL, '{"memories": [22]}'),
(105, '2026-12-30T02:27:13Z', 'main', 'memory.add_episode', 'done', NULL, '{"memories": [23]}'),
(106, '2026-12-30T02:27:13Z', 'main', 'memory.add_episode', 'done', NULL, '{"memories": [24]}'),
(107, '2026-12-30T02:27:13Z', 'main', 'memory.add_episode', 'done', NULL, '{"memories": [25]}'),
(108, '2026-12-30T02:27:13Z', 'main', 'memory.add_episode', 'done', NULL, '{"memories": [26]}'),
(109, '2026-12-30T02:27:13Z', 'main', 'memory.add_insight', 'done', NULL, '{"memories": [27]}'),
(110, '2026-12-30T02:27:13Z', 'main', 'memory.consolidate', 'done', NULL, '{"memories": [28]}'),
(111, '2026-12-30T02:27:13Z', 'main', 'memory.add_procedure', 'done', NULL, '{"memories": [29]}'),
(112, '2026-12-30T02:27:13Z', 'main', 'memory.record_run', 'done', NULL, '{"memories": [29]}'),
(113, '2026-12-30T02:27:13Z', 'main', 'memory.record_run', 'done', NULL, '{"memories": [29]}'),
(114, '2026-12-30T02:27:13Z', 'main', 'memory.record_run', 'done', NULL, '{"memories": [29]}'),
(115, '2026-12-30T02:27:13Z', 'main', 'memory.record_run', 'done', NULL, '{"memories": [29]}'),
(116, '2026-12-30T02:27:13Z', 'main', 'memory.log_error', 'done', NULL, '{"memories": [30]}'),
(117, '2026-12-30T02:27:13Z', 'main', 'memory.log_error', 'done', NULL, '{"memories": [30]}'),
(118, '2026-12-30T02:27:13Z', 'main', 'memory.log_error', 'done', NULL, '{"memories": [30]}'),
(119, '2026-12-30T02:27:13Z', 'main', 'memory.log_error', 'done', NULL, '{"memories": [30]}'),
(120, '2026-12-30T02:27:13Z', 'main', 'memory.add_messages', 'done', NULL, '{"memories": [31, 32, 33]}'),
(121, '2026-12-30T02:27:13Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [34]}'),
(122, '2026-12-30T02:27:13Z', 'main', 'tasks.add', 'done', NULL, '{"tasks": [1]}'),
(123, '2026-12-30T02:27:13Z', 'main', 'reflection.submit', 'done', NULL, '{"memories": [35], "reflections": [1]}'),
(124, '2026-12-30T02:27:13Z', 'main', 'tasks.add', 'done', NULL, '{"tasks": [2]}'),
(125, '2026-12-30T02:27:13Z', 'main', 'tasks.claim', 'done', NULL, '{"tasks": [2]}'),
(126, '2026-12-30T02:27:13Z', 'main', 'tasks.complete', 'done', NULL, '{"tasks": [2]}'),
(127, '2026-12-30T02:27:13Z', 'main', 'tasks.add', 'done', NULL, '{"tasks": [3]}'),
(128, '2026-12-30T02:27:13Z', 'main', 'tasks.add', 'done', NULL, '{"tasks": [4]}'),
(129, '2026-12-30T02:27:13Z', 'main', 'tasks.add', 'done', NULL, '{"tasks": [5]}'),
(130, '2026-12-30T02:27:13Z', 'main', 'tasks.add', 'done', NULL, '{"tasks": [6]}'),
(131, '2026-12-30T02:27:13Z', 'main', 'tasks.add', 'done', NULL, '{"tasks": [7]}'),
(132, '2026-12-30T02:27:13Z', 'main', 'tasks.claim', 'done', NULL, '{"tasks": [7]}'),
(133, '2026-12-30T02:27:13Z', 'main', 'tasks.add', 'done', NULL, '{"tasks": [8]}'),
(134, '2026-12-30T02:27:13Z', 'main', 'tasks.claim', 'done', NULL, '{"tasks": [8]}'),
(135, '2026-12-30T02:27:13Z', 'main', 'tasks.fail', 'done', NULL, '{"tasks": [8]}'),
(136, '2026-12-30T02:27:13Z', 'main', 'tasks.add', 'done', NULL, '{"tasks": [9]}'),
(137, '2026-12-30T02:27:13Z', 'main', 'tasks.add', 'done', NULL, '{"tasks": [10]}'),
(138, '2026-12-30T02:27:13Z', 'main', 'tasks.add', 'done', NULL, '{"tasks": [11]}'),
(139, '2026-12-30T02:27:13Z', 'main', 'content.add', 'done', NULL, '{"content_items": [1]}'),
(140, '2026-12-30T02:27:13Z', 'main', 'content.add', 'done', NULL, '{"content_items": [2]}'),
(141, '2026-12-30T02:27:13Z', 'main', 'content.add', 'done', NULL, '{"content_items": [3]}'),
(142, '2026-12-30T02:27:13Z', 'main', 'content.add', 'done', NULL, '{"content_items": [4]}'),
(143, '2026-12-30T02:27:13Z', 'main', 'content.add', 'done', NULL, '{"content_items": [5]}'),
(144, '2026-12-30T02:27:13Z', 'main', 'content.add', 'done', NULL, '{"content_items": [6]}'),
(145, '2026-12-30T02:27:13Z', 'main', 'content.add_topics', 'done', NULL, '{"content_topics": [1, 2, 3]}'),
(146, '2026-12-30T02:27:13Z', 'main', 'health.record', 'done', NULL, '{"health_checks": ["disk"]}'),
(147, '2026-12-30T02:27:13Z', 'main', 'health.record', 'done', NULL, '{"health_checks": ["mail"]}'),
(148, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [1]}'),
(149, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [2]}'),
(150, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [3]}'),
(151, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [4]}'),
(152, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [5]}'),
(153, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [6]}'),
(154, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [7]}'),
(155, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [8]}'),
(156, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [9]}'),
(157, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [10]}'),
(158, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [11]}'),
(159, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [12]}'),
(160, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [13]}'),
(161, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [14]}'),
(162, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [15]}'),
(163, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [16]}'),
(164, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [17]}'),
(165, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [18]}'),
(166, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [19]}'),
(167, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [20]}'),
(168, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [21]}'),
(169, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [22]}'),
(170, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [23]}'),
(171, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [24]}'),
(172, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [25]}'),
(173, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [26]}'),
(174, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [27]}'),
(175, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [28]}'),
(176, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [29]}'),
(177, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [30]}'),
(178, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [31]}'),
(179, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [32]}'),
(180, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [33]}'),
(181, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [34]}'),
(182, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [35]}'),
(183, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [36]}'),
(184, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [37]}'),
(185, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [38]}'),
(186, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [39]}'),
(187, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [40]}'),
(188, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [41]}'),
(189, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [42]}'),
(190, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [43]}'),
(191, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [44]}'),
(192, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [45]}'),
(193, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [46]}'),
(194, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [47]}'),
(195, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [48]}'),
(196, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [49]}'),
(197, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [50]}'),
(198, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [51]}'),
(199, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [52]}'),
(200, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [53]}'),
(201, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [54]}'),
(202, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [55]}'),
(203, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [56]}'),
(204, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [57]}'),
(205, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [58]}'),
(206, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [59]}'),
(207, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [60]}'),
(208, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [61]}'),
(209, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [62]}'),
(210, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [63]}'),
(211, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [64]}'),
(212, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [65]}'),
(213, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [66]}'),
(214, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [67]}'),
(215, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [68]}'),
(216, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [69]}'),
(217, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [70]}'),
(218, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [71]}'),
(219, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [72]}'),
(220, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [73]}'),
(221, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [74]}'),
(222, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [75]}'),
(223, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [76]}'),
(224, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [77]}'),
(225, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [78]}'),
(226, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [79]}'),
(227, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [80]}'),
(228, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [81]}'),
(229, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [82]}'),
(230, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [83]}'),
(231, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [84]}'),
(232, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [85]}'),
(233, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [86]}'),
(234, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [87]}'),
(235, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [88]}'),
(236, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [89]}'),
(237, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [90]}'),
(238, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [91]}'),
(239, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [92]}'),
(240, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [93]}'),
(241, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [94]}'),
(242, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [95]}'),
(243, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [96]}'),
(244, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [97]}'),
(245, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [98]}'),
(246, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [99]}'),
(247, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [100]}'),
(248, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [101]}'),
(249, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [102]}'),
(250, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [103]}'),
(251, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [104]}'),
(252, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [105]}'),
(253, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [106]}'),
(254, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [107]}'),
(255, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [108]}'),
(256, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [109]}'),
(257, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [110]}'),
(258, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [111]}'),
(259, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [112]}'),
(260, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [113]}'),
(261, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [114]}'),
(262, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [115]}'),
(263, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [116]}'),
(264, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [117]}'),
(265, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [118]}'),
(266, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [119]}'),
(267, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [120]}'),
(268, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [121]}'),
(269, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [122]}'),
(270, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [123]}'),
(271, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [124]}'),
(272, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [125]}'),
(273, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [126]}'),
(274, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [127]}'),
(275, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [128]}'),
(276, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [129]}'),
(277, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [130]}'),
(278, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [131]}'),
(279, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [132]}'),
(280, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [133]}'),
(281, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [134]}'),
(282, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [135]}'),
(283, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [136]}'),
(284, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [137]}'),
(285, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [138]}'),
(286, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [139]}'),
(287, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [140]}'),
(288, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [141]}'),
(289, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [142]}'),
(290, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [143]}'),
(291, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [144]}'),
(292, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [145]}'),
(293, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [146]}'),
(294, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [147]}'),
(295, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [148]}'),
(296, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [149]}'),
(297, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [150]}'),
(298, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [151]}'),
(299, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [152]}'),
(300, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [153]}'),
(301, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [154]}'),
(302, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [155]}'),
(303, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [156]}'),
(304, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [157]}'),
(305, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [158]}'),
(306, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [159]}'),
(307, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [160]}'),
(308, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [161]}'),
(309, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [162]}'),
(310, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [163]}'),
(311, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [164]}'),
(312, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [165]}'),
(313, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [166]}'),
(314, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [167]}'),
(315, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [168]}'),
(316, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [169]}'),
(317, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [170]}'),
(318, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [171]}'),
(319, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [172]}'),
(320, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [173]}'),
(321, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [174]}'),
(322, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [175]}'),
(323, '2026-12-30T02:27:13Z', 'main', 'batch', 'done', NULL, '{}'),
(324, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [176]}'),
(325, '2026-12-30T02:27:13Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [177]}'),
(326, '2026-12-30T02:27:13Z', 'owner', 'costs.set_budget', 'done', NULL, '{"budgets": ["day/*"]}'),
(327, '2026-12-30T02:27:13Z', 'owner', 'costs.set_budget', 'done', NULL, '{"budgets": ["month/*"]}'),
(328, '2026-12-30T02:27:13Z', 'owner', 'crm.update_contact', 'done', NULL, '{"contacts": [4]}'),
(329, '2026-12-30T02:27:13Z', 'owner', 'crm.update_contact', 'done', NULL, '{"contacts": [11]}'),
(330, '2026-12-30T02:27:13Z', 'owner', 'crm.log_interaction', 'done', NULL, '{"interactions": [69]}'),
(331, '2026-12-30T02:27:13Z', 'owner', 'batch', 'done', NULL, '{}'),
(332, '2026-12-30T02:27:13Z', 'owner', 'crm.add_contact', 'done', NULL, '{"contacts": [13]}'),
(333, '2026-12-30T02:27:13Z', 'owner', 'crm.merge_contacts', 'done', NULL, '{"contacts": [7, 13]}'),
(334, '2026-12-30T02:27:13Z', 'owner', 'import', 'started', NULL, '{"imports": [1]}'),
(335, '2026-12-30T02:27:13Z', 'owner', 'import', 'done', NULL, '{"imports": [1]}'),
(336, '2026-06-13T02:27:13Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [36]}'),
(337, '2026-12-30T02:27:14Z', 'main', 'scratch.write', 'proposed', 'p0443645f8f56', '{}'),
(338, '2026-12-30T02:27:14Z', 'owner', 'scratch.write', 'approved', 'p0443645f8f56', '{}'),
(339, '2026-12-30T02:27:14Z', 'main', 'scratch.write', 'applied', 'p0443645f8f56', '{"changes": [{"action": "create", "table": "leads", "rows": 0}, {"action": "insert", "table": "leads", "rows": 40}]}'),
(340, '2026-12-30T02:27:14Z', 'main', 'scratch.write', 'proposed', 'p05e0a952ad5a', '{}'),
(341, '2026-12-30T02:27:14Z', 'main', 'scratch.write', 'proposed', 'p27000fe34962', '{}'),
(342, '2026-12-30T02:27:14Z', 'main', 'scratch.write', 'extended', 'p27000fe34962', '{}'),
(343, '2026-12-30T02:27:14Z', 'main', 'crm.delete_contact', 'proposed', 'p94c0b91431f2', '{}'),
(344, '2026-12-30T02:27:14Z', 'main', 'approvals.request', 'proposed', 'p4e233b0d353c', '{}'),
(345, '2026-12-30T02:27:14Z', 'second', 'agents.add', 'done', NULL, '{"agents": ["second"]}'),
(346, '2026-12-30T02:27:14Z', 'second', 'memory.remember', 'done', NULL, '{"memories": [37]}'),
(347, '2026-12-30T02:27:14Z', 'second', 'tasks.add', 'done', NULL, '{"tasks": [12]}'),
(348, '2026-12-30T02:27:14Z', 'owner', 'memory.remember', 'done', NULL, '{"memories": [38]}'),
(349, '2026-12-30T02:27:14Z', 'owner', 'memory.forget', 'done', NULL, '{"memories": [38]}'),
(350, '2026-12-30T02:27:14Z', 'owner', 'policy.set', 'done', NULL, '{"policies": ["main memory.forget deny"]}'),
(351, '2026-12-30T02:27:14Z', 'owner', 'costs.set_price', 'done', NULL, '{"model_prices": ["local"]}'),
(352, '2026-12-30T02:27:14Z', 'owner', 'crm.merge_contacts', 'done', NULL, '{"contacts": [10, 11]}'),
(353, '2026-12-30T02:27:14Z', 'owner', 'agents.add', 'done', NULL, '{"agents": ["remote"]}'),
(354, '2026-12-30T02:27:14Z', 'owner', 'shares.add', 'done', NULL, '{"shares": [1]}'),
(355, '2026-12-30T02:27:16Z', 'owner', 'import', 'started', NULL, '{"imports": [2]}'),
(356, '2026-12-30T02:27:16Z', 'owner', 'import', 'done', NULL, '{"imports": [2]}');
insert into "_idempotency_keys" ("agent", "key", "created_at", "request_hash", "mentions", "reply") values
('second', 'once', '2026-12-30T02:27:14Z', 'e27819ff9279a8d996863d0aa00591d431a1a46dcd289ff609c8e5e737305f22', '["tasks:12"]', '{"ok": true, "id": 12, "status": "open", "outcome": "created"}');
insert into "memories" ("id", "kind", "text", "category", "tags", "importance", "project", "source", "agent", "private", "pinned", "confidence", "confirmed_at", "reinforcements", "occurred_at", "expires_at", "superseded_at", "superseded_by", "created_at") values
(1, 'fact', 'Robin prefers meetings before 11:00 and keeps Fridays free', 'preference', '[]', 8, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-30T02:27:13Z', 0, '2026-12-30T02:27:13Z', NULL, NULL, NULL, '2026-12-30T02:27:13Z'),
(2, 'fact', 'Robin is allergic to walnuts', 'health', '[]', 10, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-30T02:27:13Z', 0, '2026-12-30T02:27:13Z', NULL, NULL, NULL, '2026-12-30T02:27:13Z'),
(3, 'fact', 'Backups run at 02:00 on the NAS in the hall cupboard', 'infrastructure', '[]', 6, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-30T02:27:13Z', 0, '2026-12-30T02:27:13Z', NULL, NULL, NULL, '2026-12-30T02:27:13Z'),
(4, 'fact', 'The billing-api service is written in C# and listens on port 3141', 'infrastructure', '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-30T02:27:13Z', 0, '2026-12-30T02:27:13Z', NULL, NULL, NULL, '2026-12-30T02:27:13Z'),
(5, 'fact', 'Maren Holloway wants a one-page update, never a slide deck', 'people', '[]', 7, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-30T02:27:13Z', 0, '2026-12-30T02:27:13Z', NULL, NULL, NULL, '2026-12-30T02:27:13Z'),
(6, 'fact', 'The domain renews on 14 March, on the company card', 'admin', '[]', 6, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-30T02:27:13Z', 0, '2026-12-30T02:27:13Z', NULL, NULL, NULL, '2026-12-30T02:27:13Z'),
(7, 'fact', 'Priya''s birthday is 9 April; she likes botanical prints', 'people', '[]', 7, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-30T02:27:13Z', 0, '2026-12-30T02:27:13Z', NULL, NULL, NULL, '2026-12-30T02:27:13Z'),
(8, 'fact', 'Release notes go out on Thursdays, after the deploy has settled', 'process', '[]', 4, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-30T02:27:13Z', 0, '2026-12-30T02:27:13Z', NULL, NULL, NULL, '2026-12-30T02:27:13Z'),
(9, 'fact', 'Robin lives in Leeds', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-30T02:27:13Z', 0, '2024-07-13T02:27:13Z', NULL, '2026-09-01T02:27:13Z', 10, '2026-12-30T02:27:13Z'),
(10, 'fact', 'Robin lives in Bristol', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-30T02:27:13Z', 0, '2026-09-01T02:27:13Z', NULL, NULL, NULL, '2026-12-30T02:27:13Z'),
(11, 'fact', 'Robin works at Lantern Software', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-30T02:27:13Z', 0, '2025-11-25T02:27:13Z', NULL, NULL, NULL, '2026-12-30T02:27:13Z'),
(12, 'fact', 'Maren Holloway invested in Lantern Software', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-30T02:27:13Z', 0, '2026-03-05T02:27:13Z', NULL, NULL, NULL, '2026-12-30T02:27:13Z'),
(13, 'fact', 'Lantern Software runs billing-api', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-30T02:27:13Z', 0, '2026-06-13T02:27:13Z', NULL, NULL, NULL, '2026-12-30T02:27:13Z'),
(14, 'fact', 'Beatriz Falcão designs for Lantern Software', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-30T02:27:13Z', 0, '2026-11-15T02:27:13Z', NULL, NULL, NULL, '2026-12-30T02:27:13Z'),
(15, 'fact', 'Stovepipe Coffee buys from Lantern Software', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-30T02:27:13Z', 0, '2026-11-30T02:27:13Z', NULL, NULL, NULL, '2026-12-30T02:27:13Z'),
(16, 'fact', 'Callum Reyes owns Stovepipe Coffee', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-30T02:27:13Z', 0, '2026-11-30T02:27:13Z', NULL, NULL, NULL, '2026-12-30T02:27:13Z'),
(17, 'fact', 'Priya Raman sister of Robin', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-30T02:27:13Z', 0, '2026-10-31T02:27:13Z', NULL, NULL, NULL, '2026-12-30T02:27:13Z'),
(18, 'fact', 'The billing-api service is written in C# and listens on port 3142', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-30T02:27:13Z', 0, '2026-12-30T02:27:13Z', NULL, NULL, NULL, '2026-12-30T02:27:13Z'),
(19, 'entity', 'Robin', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-30T02:27:13Z', 0, '2026-12-30T02:27:13Z', NULL, NULL, NULL, '2026-12-30T02:27:13Z'),
(20, 'entity', 'billing-api', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-30T02:27:13Z', 0, '2026-12-30T02:27:13Z', NULL, NULL, NULL, '2026-12-30T02:27:13Z'),
(21, 'project', 'Spring launch', NULL, '[]', 5, 'Spring launch', NULL, 'main', 0, 0, 1.0, '2026-12-30T02:27:13Z', 0, '2026-12-30T02:27:13Z', NULL, NULL, NULL, '2026-12-30T02:27:13Z'),
(22, 'project', 'Move the NAS', NULL, '[]', 5, 'Move the NAS', NULL, 'main', 0, 0, 1.0, '2026-12-30T02:27:13Z', 0, '2026-12-30T02:27:13Z', NULL, NULL, NULL, '2026-12-30T02:27:13Z'),
(23, 'episode', 'A 17:00 release broke invoicing for an hour.', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-30T02:27:13Z', 0, '2026-09-26T02:27:13Z', NULL, NULL, NULL, '2026-12-30T02:27:13Z'),
(24, 'episode', 'Rolled back an evening release.', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-30T02:27:13Z', 0, '2026-09-26T02:27:13Z', NULL, NULL, NULL, '2026-12-30T02:27:13Z'),
(25, 'episode', 'Showed the prototype at the trade fair and took forty cards.', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-30T02:27:13Z', 0, '2026-12-24T02:27:13Z', NULL, NULL, NULL, '2026-12-30T02:27:13Z'),
(26, 'episode', 'Agreed the launch date with Beatriz.', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-30T02:27:13Z', 0, '2026-12-28T02:27:13Z', NULL, NULL, NULL, '2026-12-30T02:27:13Z'),
(27, 'insight', 'Releases late in the day go badly', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-30T02:27:13Z', 0, '2026-12-30T02:27:13Z', NULL, NULL, NULL, '2026-12-30T02:27:13Z'),
(28, 'episode', 'Summary of September 2026:
2026-09-26: A 17:00 release broke invoicing for an hour.
2026-09-26: Rolled back an evening release.', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-30T02:27:13Z', 0, '2026-09-26T02:27:13Z', NULL, NULL, NULL, '2026-12-30T02:27:13Z'),
(29, 'procedure', 'Release billing-api', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-30T02:27:13Z', 0, '2026-12-30T02:27:13Z', NULL, NULL, NULL, '2026-12-30T02:27:13Z'),
(30, 'error', 'The mail server took over 30 seconds', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-30T02:27:13Z', 0, '2026-12-21T02:27:13Z', NULL, NULL, NULL, '2026-12-30T02:27:13Z'),
(31, 'message', 'Where should we hold the launch party?', NULL, '[]', 5, NULL, '0', 'main', 0, 0, 1.0, '2026-12-30T02:27:13Z', 0, '2026-12-27T02:27:13Z', NULL, NULL, NULL, '2026-12-30T02:27:13Z'),
(32, 'message', 'The boathouse holds sixty and is free that evening.', NULL, '[]', 5, NULL, '1', 'main', 0, 0, 1.0, '2026-12-30T02:27:13Z', 0, '2026-12-27T02:27:13Z', NULL, NULL, NULL, '2026-12-30T02:27:13Z'),
(33, 'message', 'Book it, and check that they can do a menu without nuts.', NULL, '[]', 5, NULL, '2', 'main', 0, 0, 1.0, '2026-12-30T02:27:13Z', 0, '2026-12-27T02:27:13Z', NULL, NULL, NULL, '2026-12-30T02:27:13Z'),
(34, 'fact', 'Robin wants a menu without nuts', NULL, '[]', 5, NULL, 'message 33: “without nuts”', 'main', 0, 0, 0.9, '2026-12-30T02:27:13Z', 0, '2026-12-27T02:27:13Z', NULL, NULL, NULL, '2026-12-30T02:27:13Z'),
(35, 'episode', 'Reflected on 3 messages and 0 commits: kept 1, and dropped 1.', NULL, '[]', 1, NULL, 'reflection', 'main', 0, 0, 1.0, '2026-12-30T02:27:13Z', 0, '2026-12-30T02:27:13Z', NULL, NULL, NULL, '2026-12-30T02:27:13Z'),
(36, 'fact', 'The guest wifi network is called Larder', 'infrastructure', '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-06-13T02:27:13Z', 0, '2026-06-13T02:27:13Z', NULL, NULL, NULL, '2026-06-13T02:27:13Z'),
(37, 'fact', 'The spare key is under the heron', NULL, '["home"]', 5, NULL, NULL, 'second', 1, 0, 1.0, '2026-12-30T02:27:14Z', 0, '2026-12-30T02:27:14Z', NULL, NULL, NULL, '2026-12-30T02:27:14Z');
insert into "memory_triples" ("memory_id", "subject", "predicate", "object") values
(9, 'Robin', 'lives_in', 'Leeds'),
(10, 'Robin', 'lives_in', 'Bristol'),
(11, 'Robin', 'works_at', 'Lantern Software'),
(12, 'Maren Holloway', 'invested_in', 'Lantern Software'),
(13, 'Lantern Software', 'runs', 'billing-api'),
(14, 'Beatriz Falcão', 'designs_for', 'Lantern Software'),
(15, 'Stovepipe Coffee', 'buys_from', 'Lantern Software'),
(16, 'Callum Reyes', 'owns', 'Stovepipe Coffee'),
(17, 'Priya Raman', 'sister_of', 'Robin');
insert into "memory_episodes" ("memory_id", "mood", "decisions", "lessons", "period", "consolidated", "session") values
(23, NULL, '[]', '["Watch the error rate"]', NULL, 1, NULL),
(24, NULL, '["No releases after 15:00"]', '[]', NULL, 1, NULL),
(25, 'pleased', '[]', '[]', NULL, 0, NULL),
(26, NULL, '["Launch on the first of April"]', '[]', NULL, 0, NULL),
(28, NULL, '["No releases after 15:00"]', '["Watch the error rate"]', '2026-09', 0, NULL),
(35, NULL, '[]', '[]', NULL, 0, NULL);
insert into "memory_procedures" ("memory_id", "steps", "gotchas", "prerequisites") values
(29, '["Run the tests", "Tag the release", "Deploy", "Watch the error rate for ten minutes"]', '["Not after 15:00"]', '[]');
insert into "procedure_runs" ("id", "memory_id", "succeeded", "note", "agent", "occurred_at") values
(1, 29, 1, NULL, 'main', '2026-12-30T02:27:13Z'),
(2, 29, 1, NULL, 'main', '2026-12-30T02:27:13Z'),
(3, 29, 0, NULL, 'main', '2026-12-30T02:27:13Z'),
(4, 29, 1, NULL, 'main', '2026-12-30T02:27:13Z');
insert into "memory_errors" ("memory_id", "error_type", "count", "last_seen", "resolved_at", "resolution") values
(30, 'imap_timeout', 4, '2026-12-29T02:27:13Z', NULL, NULL);
insert into "memory_projects" ("memory_id", "description", "status", "priority", "blockers") values
(21, NULL, 'active', 1, '["Pricing page copy"]'),
(22, 'To the loft, before summer', 'active', 5, '[]');
insert into "memory_entities" ("memory_id", "entity_type", "description", "aliases") values
(19, 'person', NULL, '["Rob"]'),
(20, 'service', NULL, '[]');
insert into "memory_messages" ("memory_id", "session", "speaker", "turn_key") values
(31, 'planning', 'user', '04d1e0511760b62edaeaecaf'),
(32, 'planning', 'assistant', '8abe39ec7265f12fc71d306c'),
(33, 'planning', 'user', 'df32c686eb8e04fc5cf300c2');
insert into "memory_history" ("id", "memory_id", "event", "agent", "source", "held_at", "before", "created_at", "private_to") values
(1, 9, 'superseded', 'main', NULL, NULL, '{}', '2026-12-30T02:27:13Z', NULL);
insert into "single_valued_predicates" ("predicate") values
('address'),
('age'),
('based_in'),
('birthday'),
('born_in'),
('born_on'),
('employed_by'),
('employer'),
('job_title'),
('lives_at'),
('lives_in'),
('located_in'),
('married_to'),
('reports_to'),
('spouse'),
('status'),
('timezone'),
('works_at'),
('works_for');
insert into "half_lives" ("category", "days") values
('*', 180.0),
('identity', NULL),
('health', 730.0),
('preference', 365.0),
('people', 365.0),
('infrastructure', 120.0),
('plan', 30.0),
('status', 14.0);
insert into "_memory_links" ("memory_id", "linked_id") values
(27, 23),
(28, 23),
(27, 24),
(28, 24);
insert into "_similar_memories" ("memory_id", "other_id", "similarity", "conflict", "dismissed") values
(18, 4, 0.89, 1, 0);
insert into "_forgotten" ("hash") values
('096255f95d6791bf86a930f74b13a487');
insert into "_memory_index" ("memory_id", "slot", "kind", "private_to", "valid_from", "valid_until", "project", "text_key", "who", "traits", "words", "accessed_at", "series", "value_key") values
(1, -1048576, 'fact', NULL, '2026-12-30T02:27:13Z', '~', NULL, '8667af4727e563be4d6546f3', 'robin', 12, 9, NULL, NULL, NULL),
(2, -1048575, 'fact', NULL, '2026-12-30T02:27:13Z', '~', NULL, 'd83d3a30bf77ddd735687390', 'robin', 16, 5, NULL, NULL, NULL),
(3, -1048574, 'fact', NULL, '2026-12-30T02:27:13Z', '~', NULL, '50b15c3b7a03f3c7c5bdfdb5', 'backups', 8, 11, NULL, NULL, NULL),
(4, -1048573, 'fact', NULL, '2026-12-30T02:27:13Z', '~', NULL, 'c4a5074eef775dd923ba2268', 'the', 8, 12, NULL, NULL, NULL),
(5, -1048572, 'fact', NULL, '2026-12-30T02:27:13Z', '~', NULL, 'a4db9ca3e7d2af003db85ee9', 'maren', 4, 10, NULL, NULL, NULL),
(6, -1048571, 'fact', NULL, '2026-12-30T02:27:13Z', '~', NULL, 'c4e9fb656baf507331a08a18', 'the', 12, 10, NULL, NULL, NULL),
(7, -1048570, 'fact', NULL, '2026-12-30T02:27:13Z', '~', NULL, '0e6b6c340c0279e468d91c95', 'priya', 12, 9, NULL, NULL, NULL),
(8, -1048569, 'fact', NULL, '2026-12-30T02:27:13Z', '~', NULL, '91d685b674e33930dd7dbd49', 'release', 4, 11, NULL, NULL, NULL),
(9, -9437184, 'fact', NULL, '2024-07-13T02:27:13Z', '2026-09-01T02:27:13Z', NULL, '9831cc657b6a7e1a584ebf11', 'robin', 4, 4, NULL, 'robin lives_in', 'd42210dc83f414ad1e084cbf'),
(10, -10485760, 'fact', NULL, '2026-09-01T02:27:13Z', '~', NULL, '9a95923b1936324a1c33c4a5', 'robin', 4, 4, NULL, 'robin lives_in', 'c872a968232f07b9ef1122a0'),
(11, -11534336, 'fact', NULL, '2025-11-25T02:27:13Z', '~', NULL, '811e08bd00cd169e0220a429', 'robin', 4, 5, NULL, 'robin works_at', '4c475059274e8f07688e85ba'),
(12, -12582912, 'fact', NULL, '2026-03-05T02:27:13Z', '~', NULL, '21dbbe4614820d354895ee78', 'maren', 4, 6, NULL, 'maren holloway invested_in', '4c475059274e8f07688e85ba'),
(13, -13631488, 'fact', NULL, '2026-06-13T02:27:13Z', '~', NULL, '2b952b6f6c44013294cb0c93', 'lantern', 4, 4, NULL, 'lantern software runs', 'b1b2d65111ed156c3ed6fe5d'),
(14, -14680064, 'fact', NULL, '2026-11-15T02:27:13Z', '~', NULL, 'b6959beb492848b39fe13334', 'beatriz', 4, 6, NULL, 'beatriz falcao designs_for', '4c475059274e8f07688e85ba'),
(15, -15728640, 'fact', NULL, '2026-11-30T02:27:13Z', '~', NULL, 'e3a4a8de31f8523251e3294e', 'stovepipe', 4, 6, NULL, 'stovepipe coffee buys_from', '4c475059274e8f07688e85ba'),
(16, -15728639, 'fact', NULL, '2026-11-30T02:27:13Z', '~', NULL, '4e12eaa6f4b6dd0ab19fa118', 'callum', 4, 5, NULL, 'callum reyes owns', '2e3908f7704273018153455a'),
(17, -17825792, 'fact', NULL, '2026-10-31T02:27:13Z', '~', NULL, 'e5ad64cea842dd19076b9473', 'priya', 4, 5, NULL, 'priya raman sister_of', 'af93c0d1a8a81b78287e156c'),
(18, -18874368, 'fact', NULL, '2026-12-30T02:27:13Z', '~', NULL, '68742c8c089353cd9678f423', 'the', 8, 12, NULL, NULL, NULL),
(19, -18874367, 'entity', NULL, '2026-12-30T02:27:13Z', '~', NULL, 'af93c0d1a8a81b78287e156c', 'robin', 0, 1, NULL, NULL, NULL),
(20, -18874366, 'entity', NULL, '2026-12-30T02:27:13Z', '~', NULL, 'b1b2d65111ed156c3ed6fe5d', 'billing', 0, 1, NULL, NULL, NULL),
(21, -18874365, 'project', NULL, '2026-12-30T02:27:13Z', '~', 'Spring launch', '85c6bcdfa3aa35cf130ab0dd', 'spring', 0, 2, NULL, NULL, NULL),
(22, -18874364, 'project', NULL, '2026-12-30T02:27:13Z', '~', 'Move the NAS', '407a8659342c77dfe21e0bac', 'move', 0, 3, NULL, NULL, NULL),
(23, -24117248, 'episode', NULL, '2026-09-26T02:27:13Z', '~', NULL, 'ddff7a7c221b7adc52cb63db', 'a', 8, 8, NULL, NULL, NULL),
(24, -24117247, 'episode', NULL, '2026-09-26T02:27:13Z', '~', NULL, '14f639a98eaeb67d3460a901', 'rolled', 0, 5, NULL, NULL, NULL),
(25, -26214400, 'episode', NULL, '2026-12-24T02:27:13Z', '~', NULL, 'c8686f02c818a20d5c977dc9', 'showed', 0, 11, NULL, NULL, NULL),
(26, -27262976, 'episode', NULL, '2026-12-28T02:27:13Z', '~', NULL, 'dcf5fe63ac27b092a3c59ebc', 'agreed', 4, 6, NULL, NULL, NULL),
(27, -28311552, 'insight', NULL, '2026-12-30T02:27:13Z', '~', NULL, '0e7d23ad78ad1426c6fcd095', 'releases', 0, 7, NULL, NULL, NULL),
(28, -29360128, 'episode', NULL, '2026-09-26T02:27:13Z', '~', NULL, '2ba389eb458755b441b45891', 'summary', 14, 19, NULL, NULL, NULL),
(29, -30408704, 'procedure', NULL, '2026-12-30T02:27:13Z', '~', NULL, '9cc45045f818244c7cd5b67f', 'release', 0, 2, NULL, NULL, NULL),
(30, -31457280, 'error', NULL, '2026-12-21T02:27:13Z', '~', NULL, '8899d9596e3e7844bcbd64a9', 'the', 8, 7, NULL, NULL, NULL),
(31, 32505856, 'message', NULL, '2026-12-27T02:27:13Z', '~', NULL, 'df83261431526c1df0aa61ae', 'user', 1, 7, NULL, NULL, NULL),
(32, 32505857, 'message', NULL, '2026-12-27T02:27:13Z', '~', NULL, '7572877198049ce8e5192987', 'assistant', 0, 9, NULL, NULL, NULL),
(33, 32505858, 'message', NULL, '2026-12-27T02:27:13Z', '~', NULL, '701b5f2ca153776470b58a4b', 'user', 0, 12, NULL, NULL, NULL),
(34, -35651584, 'fact', NULL, '2026-12-27T02:27:13Z', '~', NULL, '66360af9a220e99d0c8459c5', 'robin', 0, 6, NULL, NULL, NULL),
(35, -36700160, 'episode', NULL, '2026-12-30T02:27:13Z', '~', NULL, 'cb182791fbed31f3fc3526cf', 'reflected', 8, 12, NULL, NULL, NULL),
(36, -37748736, 'fact', NULL, '2026-06-13T02:27:13Z', '~', NULL, 'eda448217abcc8f8444136b6', 'the', 4, 7, NULL, NULL, NULL),
(37, -38797312, 'fact', 'second', '2026-12-30T02:27:14Z', '~', NULL, '804926885a9722b3fdd396b4', 'the', 0, 7, NULL, NULL, NULL);
insert into "_memory_names" ("name_key", "role", "memory_id") values
('leeds', 'object', 9),
('robin', 'subject', 9),
('bristol', 'object', 10),
('robin', 'subject', 10),
('lantern software', 'object', 11),
('robin', 'subject', 11),
('lantern software', 'object', 12),
('maren holloway', 'subject', 12),
('billing api', 'object', 13),
('lantern software', 'subject', 13),
('beatriz falcao', 'subject', 14),
('lantern software', 'object', 14),
('lantern software', 'object', 15),
('stovepipe coffee', 'subject', 15),
('callum reyes', 'subject', 16),
('stovepipe coffee', 'object', 16),
('priya raman', 'subject', 17),
('robin', 'object', 17),
('rob', 'entity', 19),
('robin', 'entity', 19),
('billing api', 'entity', 20);
insert into "_memory_vectors" ("seq", "memory_id", "vector") values
(1, 1, NULL),
(2, 2, NULL),
(3, 3, NULL),
(4, 4, NULL),
(5, 5, NULL),
(6, 6, NULL),
(7, 7, NULL),
(8, 8, NULL),
(10, 9, NULL),
(12, 10, NULL),
(14, 11, NULL),
(16, 12, NULL),
(18, 13, NULL),
(20, 14, NULL),
(22, 15, NULL),
(24, 16, NULL),
(26, 17, NULL),
(27, 18, NULL),
(29, 19, NULL),
(31, 20, NULL),
(33, 21, NULL),
(35, 22, NULL),
(37, 23, NULL),
(39, 24, NULL),
(41, 25, NULL),
(43, 26, NULL),
(44, 27, NULL),
(48, 28, NULL),
(50, 29, NULL),
(52, 30, NULL),
(53, 31, NULL),
(54, 32, NULL),
(55, 33, NULL),
(56, 34, NULL),
(58, 35, NULL),
(59, 36, NULL),
(60, 37, NULL);
delete from memories_fts_data;
insert into "memories_fts_data" ("id", "block") values
(1, X'258219662C02'),
(10, X'0000000202014000000001050101'),
(687194767361, X'0000093E023030230207020130010207020206140204010601010604080B01010601060101130201320302050201391C04070E02086375726174656430010601020301060102030106010203010601020301060102030106010203010601020301060102030106010202010601020201060102020106010202010601020201060102020106010202010601020201060102020106010202010601020201060102020106010202010601020201060102020106010202010601020201060102020106010202010601020201060102020106010202040601020201060102020106010203010601020301013123040A0502013101020602013406020602013518060101050406010105010601011202013717020305020A0104323032361C0605030E0201361C04080E0101332302040201301E0207020331343104020E04013212020E0101390702060101610504050712020205020905020A0102040204646D696E060601020202046674657208020810060101040406010104010601011102036772651A020202056C6C65726702020402016E1702090102040404100903016401020803020A0E020A0702090702060102040204060702027069040204090806010106050204020203090204030372696C07020713060101070201740302040808040101040E020501046261636B180203040216050275700302020303646C691B0208020665617472697A0E08020101020C02070303666F7201020515060101050203696C6C040203090805010105050203020202090203030672746864616907020402076F6174686F757320020303026F6B210202030374616E07020A0206726973746F6C0A080501010503036F6B6517020605020D020275690F08040101040101630402090E02090203616C6C2402070502756D10080201010203016E2102080302726406020B13020C02046865636B21020502046F6666650F080301010301080601010603046D6D6974230208040470616E6906020A0302706915060101040205736861727004060103020E0601030202077570626F61726403020D01036461691B0206030274651A0205020365636B05020C0304706C6F6908020A150601010803047369676E0E080401010402016F21020903046D61696E0602030203726F7023020C01056572726F7217060101040506010109010601010B020376656E18020504021804020A01046661697219020803046C63616F0E08030101030204697273741A0601010502026F720E080501010509020805020F010601010D0402746919020B020372656501020B1F020803046964616901020A03026F6D0F08050101050102676F0802041302070204756573742402030102686108020B03026C6C03020C020565616C746802060102020303726F6E25020802036F6C641F020501020404056C6F77616905020307080301010303026D6525060102020302757217020A0502110104696D61701E0601010202016E03020A010208050804010104010804010104020805010105060208090204030B66726173747275637475720306010202010601020220060102020304766573740C080401010404036F696317020705020E0201730202030202060302050B02060E020704020601020502017421020301046B6565700102090301692502040302707423020901076C616E7465726E0B0805010105010806010106010802010102010806010106010806010106030472646572240208030274651B02030304756E636815020305080401010205020702036565640908050101050203696B6507020903047374656E04020B0E020B0302766509080301010301080301010302036F6674160601010401046D61696C1E020303037263680602070402656E050202070802010102020365657401020403026E7521020B0102050304737361672302050204696E75741D0601010F02036F766516020201026E6103020913020402066574776F726B240205030376657205020902016F180601010204060101020301741D060101100401650802030202757421020D01020701026F66110805010105090601010602020302016E03020701020C010206010405050202060A020C08060101030902030202757408020502037665721E02060202776E100804010104010470616765050207100601010303037274691F02080204656F706C05060102020206010202030472736F6E130601010202046C656173190601010202036F727404020D0E020D020572656665720108030102020303696365150601010204026E7407020B040279610702020A080201010203056F6365737308060102020405746F747970190204010572616D616E110803010103030274651706010105050601010A010601010C020665666C65637423020203046C6561730802020F0205010806010103030202010A0C0F01010301080201010703036E657706020403017910080301010302026F6213060101030402696E0102020102020708020101020108020101020108020101020608060101060202020F020203026C6C1802020402150202756E0302030A08040101041006010102010173070203020565636F6E641E020803057074656D621C02040304727665721E0204050269630402050E02050206010102030374746C08020C0202686507020803046F756C641F020304017719020202056973746572110804010104030378746920020502046C69646505020B02066F66747761720B0806010106010807010107010803010103010807010107010807010107020470617265250203030472696E671502020207746F76657069700F08020101020108050101050206756D6D6172691C020205026572160601010601037461671D060101050202656E1D0601010E030273741D06010104020368617420020901020603016503040805010202020402090202090A02020408030101030106010103020403050108030101040102050106010108010A01010305060102020102060102020402020104020704016921020703067572736461690802070206696D656F75741E0601010302016F020205140601010203026F6B19020A0502050204726164651902070105756E646572250206020470646174050208010677616C6E757402020603026E740502041D020303037463681706010102050601010701060101090201651F02040204686572651F02020203696669240204030274681A020605036F757421020C01020602036F726B0B0803010103020672697474656E0402070E020704061C0607813407060612090B070606080606130B18080A0D19160D0F0C0708110D170B0C07080E0B0A09080A060A0912090909110C0807080E0C060908160E090C0B15070B090A0A0907070C080B10090A0B211C0C0B1806090607270907120B080C100A09080D080A090B080A0B080D08060A121E07080A0E08100B0B0B0D0A070D0C0A0D130B22080909280A12060A0A090F080709060D0809260909150B090A09090B48060B0D0B0A090A090B0A14060908070B0B');
delete from memories_fts_idx;
insert into "memories_fts_idx" ("segid", "term", "pgno") values
(5, X'', 2);
delete from memories_fts_content;
insert into "memories_fts_content" ("id", "c0", "c1", "c2", "c3") values
(1, 'Robin prefers meetings before 11:00 and keeps Fridays free', NULL, '[] preference 0curated0', NULL),
(2, 'Robin is allergic to walnuts', NULL, '[] health 0curated0', NULL),
(3, 'Backups run at 02:00 on the NAS in the hall cupboard', NULL, '[] infrastructure 0curated0', NULL),
(4, 'The billing-api service is written in C# and listens on port 3141', NULL, '[] infrastructure 0curated0', 'csharp'),
(5, 'Maren Holloway wants a one-page update, never a slide deck', NULL, '[] people 0curated0', NULL),
(6, 'The domain renews on 14 March, on the company card', NULL, '[] admin 0curated0', NULL),
(7, 'Priya''s birthday is 9 April; she likes botanical prints', NULL, '[] people 0curated0', NULL),
(8, 'Release notes go out on Thursdays, after the deploy has settled', NULL, '[] process 0curated0', NULL),
(9, 'Robin lives in Leeds', 'Robin lives_in Leeds', '[]  0curated0', NULL),
(10, 'Robin lives in Bristol', 'Robin lives_in Bristol', '[]  0curated0', NULL),
(11, 'Robin works at Lantern Software', 'Robin works_at Lantern Software', '[]  0curated0', NULL),
(12, 'Maren Holloway invested in Lantern Software', 'Maren Holloway invested_in Lantern Software', '[]  0curated0', NULL),
(13, 'Lantern Software runs billing-api', 'Lantern Software runs billing-api', '[]  0curated0', NULL),
(14, 'Beatriz Falcão designs for Lantern Software', 'Beatriz Falcão designs_for Lantern Software', '[]  0curated0', NULL),
(15, 'Stovepipe Coffee buys from Lantern Software', 'Stovepipe Coffee buys_from Lantern Software', '[]  0curated0', NULL),
(16, 'Callum Reyes owns Stovepipe Coffee', 'Callum Reyes owns Stovepipe Coffee', '[]  0curated0', NULL),
(17, 'Priya Raman sister of Robin', 'Priya Raman sister_of Robin', '[]  0curated0', NULL),
(18, 'The billing-api service is written in C# and listens on port 3142', NULL, '[]  0curated0', 'csharp'),
(19, 'Robin', 'person  ["Rob"]', '[]  0curated0', NULL),
(20, 'billing-api', 'service  []', '[]  0curated0', NULL),
(21, 'Spring launch', ' ["Pricing page copy"]', '[]  0curated0', NULL),
(22, 'Move the NAS', 'To the loft, before summer []', '[]  0curated0', NULL),
(23, 'A 17:00 release broke invoicing for an hour.', ' [] ["Watch the error rate"]', '[]  0curated0', NULL),
(24, 'Rolled back an evening release.', ' ["No releases after 15:00"] []', '[]  0curated0', NULL),
(25, 'Showed the prototype at the trade fair and took forty cards.', 'pleased [] []', '[]  0curated0', NULL),
(26, 'Agreed the launch date with Beatriz.', ' ["Launch on the first of April"] []', '[]  0curated0', NULL),
(27, 'Releases late in the day go badly', NULL, '[]  0curated0', NULL),
(28, 'Summary of September 2026:
2026-09-26: A 17:00 release broke invoicing for an hour.
2026-09-26: Rolled back an evening release.', ' ["No releases after 15:00"] ["Watch the error rate"]', '[]  0curated0', NULL),
(29, 'Release billing-api', '["Run the tests", "Tag the release", "Deploy", "Watch the error rate for ten minutes"] ["Not after 15:00"] []', '[]  0curated0', NULL),
(30, 'The mail server took over 30 seconds', 'imap_timeout ', '[]  0curated0', NULL),
(31, 'Where should we hold the launch party?', NULL, '[]  ', NULL),
(32, 'The boathouse holds sixty and is free that evening.', NULL, '[]  ', NULL),
(33, 'Book it, and check that they can do a menu without nuts.', NULL, '[]  ', NULL),
(34, 'Robin wants a menu without nuts', NULL, '[]  0curated0', NULL),
(35, 'Reflected on 3 messages and 0 commits: kept 1, and dropped 1.', ' [] []', '[]  0curated0', NULL),
(36, 'The guest wifi network is called Larder', NULL, '[] infrastructure 0curated0', NULL),
(37, 'The spare key is under the heron', NULL, '["home"]  0curated0', NULL);
delete from memories_fts_docsize;
insert into "memories_fts_docsize" ("id", "sz") values
(1, X'0A000200'),
(2, X'05000200'),
(3, X'0C000200'),
(4, X'0D000201'),
(5, X'0B000200'),
(6, X'0A000200'),
(7, X'0A000200'),
(8, X'0B000200'),
(9, X'04040100'),
(10, X'04040100'),
(11, X'05050100'),
(12, X'06060100'),
(13, X'05050100'),
(14, X'06060100'),
(15, X'06060100'),
(16, X'05050100'),
(17, X'05050100'),
(18, X'0D000101'),
(19, X'01020100'),
(20, X'02010100'),
(21, X'02030100'),
(22, X'03050100'),
(23, X'09040100'),
(24, X'05050100'),
(25, X'0B010100'),
(26, X'06060100'),
(27, X'07000100'),
(28, X'18090100'),
(29, X'03120100'),
(30, X'07020100'),
(31, X'07000000'),
(32, X'09000000'),
(33, X'0C000000'),
(34, X'06000100'),
(35, X'0C000100'),
(36, X'07000200'),
(37, X'07000200');
delete from memories_fts_config;
insert into "memories_fts_config" ("k", "v") values
('automerge', 2),
('crisismerge', 4),
('version', 4);
insert into "contacts" ("id", "name", "company", "title", "location", "address", "birthday", "keep_in_touch_days", "snoozed_until", "relationship_strength", "notes", "extra", "uid", "agent", "created_at", "updated_at", "deceased", "died_on", "nickname") values
(1, 'Maren Holloway', 'Tidewater Fund', NULL, 'San Francisco, CA', NULL, NULL, NULL, NULL, 9, NULL, '{}', 'agentmem-b26651d60ab975eb52fa806b', 'main', '2026-12-30T02:27:13Z', '2026-12-30T02:27:13Z', 0, NULL, NULL),
(2, 'Idris Okonkwo', 'Larkspur Capital', NULL, 'San Francisco, CA', NULL, NULL, NULL, NULL, 8, NULL, '{}', 'agentmem-3196a1c86b6af351aaf6ba61', 'main', '2026-12-30T02:27:13Z', '2026-12-30T02:27:13Z', 0, NULL, NULL),
(3, 'Yuki Tanabe', 'Northlight Angels', NULL, 'Oakland, CA', NULL, NULL, NULL, NULL, 7, NULL, '{}', 'agentmem-e3a10cbabda13ab19630947a', 'main', '2026-12-30T02:27:13Z', '2026-12-30T02:27:13Z', 0, NULL, NULL),
(4, 'Beatriz Falcão', 'Estúdio Maré', NULL, 'Lisbon', NULL, '1988-12-30', NULL, NULL, 9, NULL, '{}', 'agentmem-d3785bc2f2ee6faa310008c3', 'main', '2026-12-30T02:27:13Z', '2026-12-30T02:27:13Z', 0, NULL, NULL),
(5, 'Søren Vestergaard', 'Kystlinje', NULL, 'Copenhagen', NULL, NULL, NULL, NULL, 6, NULL, '{}', 'agentmem-4ad0cce153521b554fdefe3a', 'main', '2026-12-30T02:27:13Z', '2026-12-30T02:27:13Z', 0, NULL, NULL),
(6, 'Priya Raman', 'Fernhill Clinic', NULL, 'London', NULL, NULL, NULL, NULL, 10, NULL, '{}', 'agentmem-ca1c4a41dee7c28fd6603202', 'main', '2026-12-30T02:27:13Z', '2026-12-30T02:27:13Z', 0, NULL, NULL),
(7, 'Tomás Echeverría', 'Cobre Labs', NULL, 'Santiago', NULL, NULL, NULL, NULL, 5, NULL, '{"name of contact 13": "T. Echeverría"}', 'agentmem-1d5bc6c613f27988532e8a71', 'main', '2026-12-30T02:27:13Z', '2026-12-30T02:27:13Z', 0, NULL, NULL),
(8, 'Zoë Lindqvist', 'Paper Kite Press', NULL, 'Stockholm', NULL, NULL, NULL, NULL, 7, NULL, '{}', 'agentmem-f1f34c648e170e159d31cbe6', 'main', '2026-12-30T02:27:13Z', '2026-12-30T02:27:13Z', 0, NULL, NULL),
(9, 'Anselm Draeger', 'Draeger & Roth', NULL, 'Berlin', NULL, NULL, NULL, NULL, 4, NULL, '{}', 'agentmem-b1fca3ead6c350a0d29942fd', 'main', '2026-12-30T02:27:13Z', '2026-12-30T02:27:13Z', 0, NULL, NULL),
(10, 'Nadia Farouk', 'Quarry Ventures', NULL, 'San Francisco, CA', NULL, '1988-01-02', NULL, NULL, 6, NULL, '{"name of contact 11": "Callum Reyes", "company of contact 11": "Stovepipe Coffee", "location of contact 11": "Portland, OR"}', 'agentmem-b03cdc83cb400daa412c6230', 'main', '2026-12-30T02:27:13Z', '2026-12-30T02:27:13Z', 0, NULL, NULL),
(12, 'Hana Svoboda', 'Brno Makerspace', NULL, 'Brno', NULL, NULL, NULL, NULL, 3, NULL, '{}', 'agentmem-dcd0ccbec9e872bde2edeb28', 'main', '2026-12-30T02:27:13Z', '2026-12-30T02:27:13Z', 0, NULL, NULL),
(14, 'Odile Marchetti', 'Juniper Books', NULL, 'Cardiff', NULL, NULL, NULL, NULL, 5, NULL, '{}', 'agentmem-4b780569e5daf7cacd8fd6a7', 'owner', '2026-12-30T02:27:13Z', '2026-12-30T02:27:13Z', 0, NULL, NULL),
(15, 'Wen Achterberg', 'Kestrel Cycles', NULL, 'York', NULL, NULL, NULL, NULL, 5, NULL, '{}', 'agentmem-6b265d265fda71fa2edccbd8', 'owner', '2026-12-30T02:27:13Z', '2026-12-30T02:27:13Z', 0, NULL, NULL),
(16, 'Ilse Marten', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 5, NULL, '{"X-PET": "Bruno"}', 'agentmem-13890ea34d3e2a6b17c3c2e5', 'owner', '2026-12-30T02:27:16Z', '2026-12-30T02:27:16Z', 0, NULL, NULL);
insert into "contact_emails" ("id", "contact_id", "email") values
(1, 1, 'maren@example.com'),
(2, 2, 'idris@example.com'),
(3, 3, 'yuki@example.com'),
(4, 4, 'beatriz@example.com'),
(5, 5, 'soren@example.com'),
(6, 6, 'priya@example.com'),
(7, 7, 'tomas@example.com'),
(8, 8, 'zoe@example.com'),
(9, 9, 'anselm@example.com'),
(10, 10, 'nadia@example.com'),
(11, 10, 'callum@example.com'),
(12, 12, 'hana@example.com'),
(13, 7, 'te@example.org'),
(14, 14, 'odile@example.com'),
(15, 15, 'wen@example.com');
insert into "contact_phones" ("id", "contact_id", "original", "number", "digits") values
(1, 16, '+49 30 901820', '+4930901820', '930901820');
insert into "place_aliases" ("alias", "place") values
('SF', 'San Francisco'),
('San Fran', 'San Francisco'),
('NYC', 'New York'),
('New York City', 'New York'),
('DC', 'Washington DC'),
('München', 'Munich'),
('Köln', 'Cologne'),
('Lisboa', 'Lisbon'),
('UK', 'United Kingdom'),
('USA', 'United States'),
('US', 'United States');
insert into "_contact_suggestions" ("contact_id", "other_id", "reason", "dismissed") values
(7, 13, 'a similar name', 0);
insert into "_merged_contacts" ("merged_id", "contact_id", "import_id") values
(11, 10, NULL),
(13, 7, NULL);
insert into "tags" ("id", "name") values
(1, 'investor'),
(2, 'advisor'),
(3, 'friend'),
(4, 'designer'),
(5, 'customer'),
(6, 'family'),
(7, 'press'),
(8, 'lawyer'),
(9, 'community');
insert into "contact_tags" ("id", "contact_id", "tag_id") values
(1, 1, 1),
(2, 1, 2),
(3, 2, 1),
(4, 3, 1),
(5, 4, 3),
(6, 4, 4),
(7, 5, 5),
(8, 6, 6),
(9, 7, 5),
(10, 8, 7),
(11, 9, 8),
(12, 10, 1),
(13, 10, 5),
(14, 10, 3),
(15, 12, 9);
insert into "interactions" ("id", "contact_id", "type", "occurred_at", "subject", "summary", "agent", "created_at") values
(1, 1, 'email_sent', '2026-09-16T20:27:12Z', 'Quarterly update', 'Sent the numbers and asked for introductions.', 'main', '2026-12-30T02:27:13Z'),
(17, 3, 'call', '2026-07-15T22:27:12Z', 'Catch-up', 'Talked through the roadmap and the spring launch.', 'main', '2026-12-30T02:27:13Z'),
(33, 5, 'message', '2026-03-19T01:27:12Z', 'Quick question', 'Asked about pricing for small teams.', 'main', '2026-12-30T02:27:13Z'),
(49, 8, 'meeting', '2026-05-08T00:27:12Z', 'Coffee', 'Agreed to speak again after the next release.', 'main', '2026-12-30T02:27:13Z'),
(65, 10, 'call', '2026-01-26T19:27:12Z', 'Catch-up', 'Talked through the roadmap and the spring launch.', 'main', '2026-12-30T02:27:13Z');
insert into "_contact_summaries" ("contact_id", "strength", "last_at", "next_at", "keep_in_touch_days", "snoozed_until", "emails", "tags", "extra_terms", "name_key") values
(1, 9, '2026-09-16T20:27:12Z', '~', NULL, '', '["maren@example.com"]', '["advisor","investor"]', '', 'holloway maren'),
(2, 8, '', '~', NULL, '', '["idris@example.com"]', '["investor"]', '', 'idris okonkwo'),
(3, 7, '2026-07-15T22:27:12Z', '~', NULL, '', '["yuki@example.com"]', '["investor"]', '', 'tanabe yuki'),
(4, 9, '', '~', NULL, '', '["beatriz@example.com"]', '["designer","friend"]', '', 'beatriz falcao'),
(5, 6, '2026-03-19T01:27:12Z', '~', NULL, '', '["soren@example.com"]', '["customer"]', '', 'soren vestergaard'),
(6, 10, '', '~', NULL, '', '["priya@example.com"]', '["family"]', '', 'priya raman'),
(7, 5, '', '~', NULL, '', '["tomas@example.com","te@example.org"]', '["customer"]', '', 'echeverria tomas'),
(8, 7, '2026-05-08T00:27:12Z', '~', NULL, '', '["zoe@example.com"]', '["press"]', '', 'lindqvist zoe'),
(9, 4, '', '~', NULL, '', '["anselm@example.com"]', '["lawyer"]', '', 'anselm draeger'),
(10, 6, '2026-01-26T19:27:12Z', '~', NULL, '', '["nadia@example.com","callum@example.com"]', '["customer","friend","investor"]', '', 'farouk nadia'),
(12, 3, '', '~', NULL, '', '["hana@example.com"]', '["community"]', '', 'hana svoboda'),
(14, 5, '', '~', NULL, '', '["odile@example.com"]', '[]', '', 'marchetti odile'),
(15, 5, '', '~', NULL, '', '["wen@example.com"]', '[]', '', 'achterberg wen'),
(16, 5, '', '~', NULL, '', '[]', '[]', '', 'ilse marten');
delete from contacts_fts_data;
insert into "contacts_fts_data" ("id", "block") values
(1, X'0E202D1A14080F00'),
(10, X'00000000020B38000B1101010101010201010301010401010501010601010701010801010901010A01010000'),
(137438953473, X'000000440630626F6F6B730E060102030107636172646966660E0601030201076A756E697065720E0601020201096D61726368657474690E020301056F64696C650E0202040C0E0E0E'),
(274877906945, X'000000410B30616368746572626572670F020301066379636C65730F0601020301076B65737472656C0F06010202010377656E0F02020104796F726B0F06010302040F0D0E08'),
(412316860417, X'0000005E0630626F6F6B730E070102030107636172646966660E0701030202026F6D0E0601010401076578616D706C650E0601010301076A756E697065720E0701020201096D61726368657474690E030301056F64696C650E0902010102040C0E090E0E0E'),
(549755813889, X'0000005B0B30616368746572626572670F03030103636F6D0F06010104020579636C65730F0701020301076578616D706C650F0601010301076B65737472656C0F07010202010377656E0F09020101020104796F726B0F07010302040F0A0C0E0E0B'),
(687194767361, X'000000E9033063610A0701030403046C6C756D0A0601010501030202056F666665650B0701020303016D0A0901010405010102077573746F6D65720B0701050201076578616D706C650A0901010305010101066661726F756B0A0303020872616E636973636F0A07010303030469656E640B070105030108696E766573746F720A0701050201056E616469610A090201010201026F720B070103030108706F72746C616E640B0701030201067175617272790A07010202010572657965730B0303010373616E0A070103020208746F7665706970650B07010202010876656E74757265730A0701020304090E0C0B0E110B0F0B0F0D090F0D0A0A0F'),
(824633720833, X'000000E7033063610A0701030403046C6C756D0A0701010501030202056F666665650B0701020303016D0A090101040502077573746F6D65720A06010502010101076578616D706C650A090101030501066661726F756B0A0303020872616E636973636F0A07010303030469656E640B070105020108696E766573746F720A0701050301056E616469610A090201010201026F720B070103030108706F72746C616E640B0701030201067175617272790A07010202010572657965730B0303010373616E0A070103020208746F7665706970650B07010202010876656E74757265730A0701020304090E0C09100F0B0F0B0F0D090F0D0A0A0F'),
(962072674305, X'000000E7033063610A0701030403046C6C756D0A0701010501030202056F666665650B0701020303016D0A090101040502077573746F6D65720A0701050201076578616D706C650A090101030501066661726F756B0A0303020872616E636973636F0A07010303030469656E640A0601050301010108696E766573746F720A0701050401056E616469610A090201010201026F720B070103030108706F72746C616E640B0701030201067175617272790A07010202010572657965730B0303010373616E0A070103020208746F7665706970650B07010202010876656E74757265730A0701020304090E0C090E0F0B0F0D0F0D090F0D0A0A0F'),
(1099511627777, X'000000E9033063610A0701030403046C6C756D0A0F0401010501040202056F666665650A0601040503016D0A090101040502077573746F6D65720A0701050201076578616D706C650A090101030501066661726F756B0A0303020872616E636973636F0A07010303030469656E640A070105030108696E766573746F720A0701050401056E616469610A090201010201026F720A060104070108706F72746C616E640A0601040601067175617272790A07010202010572657965730A0805010403010373616E0A070103020208746F7665706970650A06010404010876656E74757265730A0701020304090F0C090E0F0B0F0B0F0D090F0D0D0A0F'),
(1236950581249, X'0000003F073063616C6C756D0B0102056F666665650B0101026F720B010108706F72746C616E640B01010572657965730B01010973746F7665706970650B01040A09060C09'),
(1374389534721, X'000000180530696C736510020201066D617274656E1002030409'),
(2336462209025, X'00000427083061647669736F72010601050202056E67656C730306010203030473656C6D09080201010201076265617472697A0408020101020304726C696E09060103020203726E6F0C0C01020201030201026361010601030401060103040106010303070601030403046C6C756D0B08020101020305706974616C020601020302056C696E6963060601020302046F62726507060102020304666665650B0601020303016D01060101040106010104010601010401060101040106010104010601010401060101040106010104010601010401060101040106010104010601010404066D756E6974790C06010502030870656E686167656E050601030202077573746F6D6572050601050202060105020406010502010864657369676E657204060105020206726165676572090803010202010A65636865766572726961070A0304010403020673747564696F0406010202020678616D706C6501060101030106010103010601010301060101030106010103010601010301080101030501060101030106010103010601010301060101030106010103010666616C63616F04020303046D696C7906060105020304726F756B0A0203020765726E68696C6C0606010202020872616E636973636F010601030301060103030806010303030469656E64040601050307060105030203756E640106010203010468616E610C080201010202076F6C6C6F7761790102030105696472697302080201010202076E766573746F72010601050301060105020106010502070601050201046B697465080601020302087973746C696E6A65050601020201046C61627307060102030306726B73707572020601020203047779657209060105020208696E647176697374080203030473626F6E040601030202056F6E646F6E0606010302010A6D616B657273706163650C0601020303027265040601020305016E01080201010201056E616469610A080201010202096F7274686C69676874030601020201076F616B6C616E64030601030202066B6F6E6B776F0202030201720B06010303030167070601010701057061706572080601020202076F72746C616E640B06010302020472657373080C010204010502030369796106080201010201067175617272790A06010202010572616D616E0602030204657965730B020302036F74680906010203010373616E0106010302010601030208060103020405746961676F070601030202046F72656E05060101020208746F636B686F6C6D080601030204067665706970650B060102020206766F626F64610C02030205C3B872656E0502020101740708040104020205616E616265030203020165070601010502086964657761746572010601020202046F6D6173070802010102010876656E74757265730A060102030309737465726761617264050203010479756B6903080201010201037A6F65080802010102040E0C0C0F0B0D180C0C0C0B0B3F0D0F180F0E130D450B0B090E19100A0C0C0D1D0B0F0B0D0B0D0B0C1109090D100E0B08080C0E0E0B0D0A090A140C0B0F0D0B0A090A080F0C0F0E0C');
delete from contacts_fts_idx;
insert into "contacts_fts_idx" ("segid", "term", "pgno") values
(1, X'', 2),
(2, X'', 2),
(3, X'', 2),
(4, X'', 2),
(5, X'', 2),
(6, X'', 2),
(7, X'', 2),
(8, X'', 2),
(9, X'', 2),
(10, X'', 2),
(17, X'', 2);
delete from contacts_fts_content;
insert into "contacts_fts_content" ("id", "c0", "c1", "c2", "c3", "c4", "c5", "c6") values
(1, 'Maren Holloway', '["maren@example.com"]', 'Tidewater Fund ', 'San Francisco, CA ', NULL, '["advisor","investor"]', NULL),
(2, 'Idris Okonkwo', '["idris@example.com"]', 'Larkspur Capital ', 'San Francisco, CA ', NULL, '["investor"]', NULL),
(3, 'Yuki Tanabe', '["yuki@example.com"]', 'Northlight Angels ', 'Oakland, CA ', NULL, '["investor"]', NULL),
(4, 'Beatriz Falcão', '["beatriz@example.com"]', 'Estúdio Maré ', 'Lisbon ', NULL, '["designer","friend"]', NULL),
(5, 'Søren Vestergaard', '["soren@example.com"]', 'Kystlinje ', 'Copenhagen ', NULL, '["customer"]', NULL),
(6, 'Priya Raman', '["priya@example.com"]', 'Fernhill Clinic ', 'London ', NULL, '["family"]', NULL),
(7, 'Tomás Echeverría, T. Echeverría', '["tomas@example.com","te@example.org"]', 'Cobre Labs ', 'Santiago ', ' T. Echeverría', '["customer"]', NULL),
(8, 'Zoë Lindqvist', '["zoe@example.com"]', 'Paper Kite Press ', 'Stockholm ', NULL, '["press"]', NULL),
(9, 'Anselm Draeger', '["anselm@example.com"]', 'Draeger & Roth ', 'Berlin ', NULL, '["lawyer"]', NULL),
(10, 'Nadia Farouk, Callum Reyes', '["nadia@example.com","callum@example.com"]', 'Quarry Ventures ', 'San Francisco, CA ', ' Callum Reyes Stovepipe Coffee Portland, OR', '["customer","friend","investor"]', NULL),
(12, 'Hana Svoboda', '["hana@example.com"]', 'Brno Makerspace ', 'Brno ', NULL, '["community"]', NULL),
(14, 'Odile Marchetti', '["odile@example.com"]', 'Juniper Books ', 'Cardiff ', NULL, '[]', NULL),
(15, 'Wen Achterberg', '["wen@example.com"]', 'Kestrel Cycles ', 'York ', NULL, '[]', NULL),
(16, 'Ilse Marten', '[]', ' ', ' ', NULL, '[]', NULL);
delete from contacts_fts_docsize;
insert into "contacts_fts_docsize" ("id", "sz") values
(1, X'02030203000200'),
(2, X'02030203000100'),
(3, X'02030202000100'),
(4, X'02030201000200'),
(5, X'02030101000100'),
(6, X'02030201000100'),
(7, X'04060201020100'),
(8, X'02030301000100'),
(9, X'02030201000100'),
(10, X'04060203060300'),
(12, X'02030201000100'),
(14, X'02030201000000'),
(15, X'02030201000000'),
(16, X'02000000000000');
delete from contacts_fts_config;
insert into "contacts_fts_config" ("k", "v") values
('version', 4);
insert into "tasks" ("id", "title", "status", "priority", "type", "skill", "project", "due_at", "not_before_at", "payload", "result", "error", "attempts", "max_attempts", "dedupe_key", "agent", "created_at", "claimed_by", "started_at", "finished_at", "lease", "lease_expires_ms", "remind_at", "repeat", "series", "previous_id", "repeated_at") values
(1, 'Give IMAP a longer time-out', 'open', 8, 'suggestion', NULL, NULL, NULL, NULL, '{"body": "It has timed out four times."}', NULL, NULL, 0, 5, 'suggestion-393141fc626f9b4d', 'main', '2026-12-30T02:27:13Z', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
(2, 'Compare three payment providers', 'done', 5, NULL, 'research', 'Spring launch', NULL, NULL, NULL, '{"choice": "the second"}', NULL, 1, 5, NULL, 'main', '2026-12-30T02:27:13Z', 'main', '2026-12-30T02:27:13Z', '2026-12-30T02:27:13Z', 'lfe39c5f8b7e3985922f116ca', 1798684033463, NULL, NULL, NULL, NULL, NULL),
(3, 'Draft the pricing page', 'open', 1, NULL, 'writing', 'Spring launch', '2026-12-29T23:59:59Z', NULL, NULL, NULL, NULL, 0, 5, NULL, 'main', '2026-12-30T02:27:13Z', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
(4, 'Publish the pricing page', 'open', 2, NULL, NULL, 'Spring launch', NULL, NULL, NULL, NULL, NULL, 0, 5, NULL, 'main', '2026-12-30T02:27:13Z', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
(5, 'Send Maren the quarterly update', 'open', 3, NULL, 'email', NULL, '2027-01-03T17:00:00Z', NULL, NULL, NULL, NULL, 0, 5, NULL, 'main', '2026-12-30T02:27:13Z', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
(6, 'Renew the domain', 'open', 5, NULL, NULL, NULL, NULL, '2027-01-29T02:27:13Z', NULL, NULL, NULL, 0, 5, NULL, 'main', '2026-12-30T02:27:13Z', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
(7, 'Transcribe the trade fair interviews', 'doing', 5, 'transcribe', NULL, NULL, NULL, NULL, '{"files": 6}', NULL, NULL, 1, 5, NULL, 'main', '2026-12-30T02:27:13Z', 'main', '2026-12-30T02:27:13Z', NULL, 'l7fa6bbcf1c974dac099c7e8c', 1798684033485, NULL, NULL, NULL, NULL, NULL),
(8, 'Sync the shop''s orders', 'failed', 5, 'sync', NULL, NULL, NULL, NULL, NULL, NULL, 'The shop answered 401', 1, 5, NULL, 'main', '2026-12-30T02:27:13Z', 'main', '2026-12-30T02:27:13Z', '2026-12-30T02:27:13Z', 'l7d9deb270b8c779ab533eb30', 1798684033489, NULL, NULL, NULL, NULL, NULL),
(9, 'Email the late orders'' customers', 'open', 5, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 5, NULL, 'main', '2026-12-30T02:27:13Z', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
(10, 'Put the bins out', 'open', 5, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 5, NULL, 'main', '2026-12-30T02:27:13Z', NULL, NULL, NULL, NULL, NULL, '2027-01-05T19:00:00Z', 'every Tuesday', '{"repeat": "every Tuesday", "rule": {"FREQ": "WEEKLY", "INTERVAL": "1", "BYDAY": "TU"}, "at": "2027-01-05T19:00:00", "offsets": {"remind_at": 0}}', NULL, NULL),
(11, 'Call the dentist', 'open', 5, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 5, NULL, 'main', '2026-12-30T02:27:13Z', NULL, NULL, NULL, NULL, NULL, '2026-12-30T04:27:13Z', NULL, NULL, NULL, NULL),
(12, 'Only once', 'open', 5, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 5, NULL, 'second', '2026-12-30T02:27:14Z', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
insert into "task_dependencies" ("task_id", "depends_on_id") values
(4, 3),
(9, 8);
insert into "health_checks" ("agent", "name", "status", "detail", "every_seconds", "checked_at", "changed_at") values
('main', 'disk', 'ok', '212 GB free', 3600, '2026-12-30T02:27:13Z', '2026-12-30T02:27:13Z'),
('main', 'mail', 'warning', 'IMAP is slow', 86400, '2026-12-30T02:27:13Z', '2026-12-30T02:27:13Z');
insert into "content_items" ("id", "title", "channel", "status", "topic", "external_id", "script_path", "media_paths", "notes", "planned_at", "scripted_at", "rendered_at", "uploaded_at", "agent") values
(1, 'Invoices in five minutes', 'youtube', 'uploaded', 'invoicing', NULL, NULL, '[]', NULL, '2026-12-30T02:27:13Z', NULL, NULL, '2026-12-30T02:27:13Z', 'main'),
(2, 'Why we chose SQLite', 'blog', 'uploaded', 'SQLite', NULL, NULL, '[]', NULL, '2026-12-30T02:27:13Z', NULL, NULL, '2026-12-30T02:27:13Z', 'main'),
(3, 'A tour of the dashboard', 'youtube', 'uploaded', 'dashboard', NULL, NULL, '[]', NULL, '2026-11-25T02:27:13Z', NULL, NULL, '2026-11-25T02:27:13Z', 'main'),
(4, 'Chasing late payers politely', 'youtube', 'rendered', 'late payments', NULL, NULL, '[]', NULL, '2026-12-18T02:27:13Z', NULL, '2026-12-18T02:27:13Z', NULL, 'main'),
(5, 'What a launch really costs', 'blog', 'scripted', 'launch costs', NULL, NULL, '[]', NULL, '2026-12-28T02:27:13Z', '2026-12-28T02:27:13Z', NULL, NULL, 'main'),
(6, 'VAT returns without tears', 'youtube', 'planned', 'VAT returns', NULL, NULL, '[]', NULL, '2026-12-29T02:27:13Z', NULL, NULL, NULL, 'main');
insert into "content_topics" ("id", "topic", "channel") values
(1, 'invoicing', ''),
(2, 'VAT returns', ''),
(3, 'hiring a bookkeeper', '');
insert into "api_calls" ("id", "occurred_at", "model", "session_type", "cost_nanos", "input_tokens", "output_tokens", "cached_tokens", "cache_write_tokens", "cache_write_1h_tokens", "saved_nanos", "priced_by", "agent", "task_id", "call_id", "web_searches") values
(1, '2026-12-29T17:20:13Z', 'claude-sonnet-4-5', 'main', 43779600, 13547, 1916, 9482, 0, 0, 25601400, 'list', 'main', NULL, NULL, NULL),
(17, '2026-12-25T20:37:13Z', 'gpt-4o-mini', 'cron', 2387400, 13444, 618, 0, 0, 0, 0, 'list', 'main', NULL, NULL, NULL),
(33, '2026-12-22T20:14:13Z', 'claude-sonnet-4-5', 'main', 61438800, 33309, 1631, 23316, 0, 0, 62953200, 'list', 'main', NULL, NULL, NULL),
(49, '2026-12-20T00:42:13Z', 'claude-sonnet-4-5', 'main', 9867300, 5402, 258, 3781, 0, 0, 10208700, 'list', 'main', NULL, NULL, NULL),
(65, '2026-12-17T00:39:13Z', 'claude-sonnet-4-5', 'main', 77487000, 40401, 2176, 28280, 0, 0, 76356000, 'list', 'main', NULL, NULL, NULL),
(81, '2026-12-14T20:13:13Z', 'claude-sonnet-4-5', 'main', 99060300, 50931, 2835, 35651, 0, 0, 96257700, 'list', 'main', NULL, NULL, NULL),
(97, '2026-12-12T17:40:13Z', 'gpt-4o-mini', 'cron', 3506400, 13788, 2397, 0, 0, 0, 0, 'list', 'main', NULL, NULL, NULL),
(113, '2026-12-10T02:09:13Z', 'claude-sonnet-4-5', 'main', 11059200, 6421, 262, 4494, 0, 0, 12133800, 'list', 'main', NULL, NULL, NULL),
(129, '2026-12-06T17:07:13Z', 'claude-sonnet-4-5', 'main', 54136200, 27864, 1547, 19504, 0, 0, 52660800, 'list', 'main', NULL, NULL, NULL),
(145, '2026-12-04T16:45:13Z', 'gpt-4o-mini', 'cron', 7107600, 38324, 2265, 0, 0, 0, 0, 'list', 'main', NULL, NULL, NULL),
(161, '2026-12-01T23:04:13Z', 'claude-sonnet-4-5', 'main', 91188900, 44434, 2791, 31103, 0, 0, 83978100, 'list', 'main', NULL, NULL, NULL),
(177, '2026-12-30T02:27:13Z', 'ollama/qwen3:8b', 'cron', NULL, 9000, 700, 0, 0, 0, 0, NULL, 'main', NULL, NULL, NULL);
insert into "model_prices" ("model", "input_nanos", "output_nanos", "cached_nanos", "cache_write_nanos") values
('local', 1000000000, 2000000000, NULL, NULL);
insert into "budgets" ("period", "agent", "limit_nanos") values
('day', '*', 500000000),
('month', '*', 15000000000);
insert into "_cost_days" ("day", "session_type", "model", "agent", "calls", "unpriced_calls", "input_tokens", "output_tokens", "cached_tokens", "cost_nanos", "saved_nanos") values
('2026-12-30', 'cron', 'ollama/qwen3:8b', 'main', 1, 1, 9000, 700, 0, 0, 0),
('2026-12-29', 'main', 'claude-sonnet-4-5', 'main', 1, 0, 13547, 1916, 9482, 43779600, 25601400),
('2026-12-25', 'cron', 'gpt-4o-mini', 'main', 1, 0, 13444, 618, 0, 2387400, 0),
('2026-12-22', 'main', 'claude-sonnet-4-5', 'main', 1, 0, 33309, 1631, 23316, 61438800, 62953200),
('2026-12-20', 'main', 'claude-sonnet-4-5', 'main', 1, 0, 5402, 258, 3781, 9867300, 10208700),
('2026-12-17', 'main', 'claude-sonnet-4-5', 'main', 1, 0, 40401, 2176, 28280, 77487000, 76356000),
('2026-12-14', 'main', 'claude-sonnet-4-5', 'main', 1, 0, 50931, 2835, 35651, 99060300, 96257700),
('2026-12-12', 'cron', 'gpt-4o-mini', 'main', 1, 0, 13788, 2397, 0, 3506400, 0),
('2026-12-10', 'main', 'claude-sonnet-4-5', 'main', 1, 0, 6421, 262, 4494, 11059200, 12133800),
('2026-12-06', 'main', 'claude-sonnet-4-5', 'main', 1, 0, 27864, 1547, 19504, 54136200, 52660800),
('2026-12-04', 'cron', 'gpt-4o-mini', 'main', 1, 0, 38324, 2265, 0, 7107600, 0),
('2026-12-01', 'main', 'claude-sonnet-4-5', 'main', 1, 0, 44434, 2791, 31103, 91188900, 83978100);
insert into "imports" ("id", "path", "kind", "format", "state", "added", "updated", "skipped", "warnings", "new_contacts", "newest_at", "started_at", "finished_at", "reasons", "reading", "identity", "position") values
(1, '/imported/trade-fair.csv', 'contacts', 'csv', 'done', 2, 0, 0, 0, 0, NULL, '2026-12-30T02:27:13Z', '2026-12-30T02:27:13Z', '{}', '{"details": {"encoding": "utf-8", "delimiter": ",", "header_line": 1}, "columns": {"Name": "name", "Email": "emails", "Company": "company", "City": "city"}}', '5568a44b96ad166b90a11a6cd3476a171dc6361aa89ea9d927ffa554101f8230', 2),
(2, 'phone.vcf', 'contacts', 'vcard', 'done', 1, 0, 0, 0, 0, NULL, '2026-12-30T02:27:16Z', '2026-12-30T02:27:16Z', '{}', '{"details": {"encoding": "utf-8"}, "columns": {}}', 'e119df933e25e6b057ae922c4e13f0ba02eab68b0e3d2967816afee42037fa4e', 1);
insert into "_import_keys" ("key", "import_id", "row_id", "is_portable") values
(X'0038625061D0F69AD2064858', 1, NULL, 1),
(X'288B272CBCE3C9E37CE86F20', 1, 14, 1),
(X'3403EFCAE5A3DD1AF380E508', 1, NULL, 1),
(X'35430AEA102ABC8E403DBE42', 1, 15, 1),
(X'3FF26DDC28F171557FCD45AD', 2, 16, 1),
(X'493C7CA16BAE229A034F372F', 1, NULL, 1),
(X'4A73693EC0051DB9E5816593', 1, NULL, 1),
(X'54F8A609ECB8B9E852F6C094', 2, 16, 1),
(X'5A7E252272985A32EA954B3D', 1, 14, 1),
(X'5C8A6BFBF8C4CBB96E7389D8', 2, NULL, 1),
(X'728969129EBE9988084FA471', 1, 15, 1),
(X'72C0C7DBC861688931F3236E', 1, NULL, 1),
(X'76DE89EA2BA1EFA2B4D84645', 1, NULL, 1),
(X'89FCEA1D02AE23D604B5578B', 2, NULL, 1),
(X'95CD07404B3980B20155E34E', 1, NULL, 1),
(X'9FEB4411AEBD8B35A16FFD9A', 2, NULL, 1),
(X'A91A947044D7AD73C7CFE754', 1, NULL, 1),
(X'B60A1BAFB66CFDE1A34D56C5', 1, 14, 1),
(X'BD8316B843DE0C8A1AB439BF', 1, NULL, 1),
(X'D822C1299E86F798EA2174E5', 1, NULL, 1),
(X'DB88E8E0304324CA84971451', 2, NULL, 1),
(X'DB8ACA9CA45CC241093CDE07', 1, 15, 1);
insert into "_bookmarks" ("path", "version", "format", "state") values
('/imported/trade-fair.csv', '[131, 1798597633837738902]', 'csv', '{}'),
('/imported/phone.vcf', '[79, 1798597634700587877]', 'vcard', '{}');
insert into "_journal" ("seq", "name", "action", "table_name", "row_id", "before", "after", "row_key") values
(1, 'reflection 1', 'insert', 'memories', 35, NULL, '098566647755e36cb2feef42c6ea9380', NULL),
(2, 'reflection 1', 'insert', 'memory_episodes', 35, NULL, 'bf8716ae2cdca91b', NULL),
(3, 'reflection 1', 'insert', 'tasks', 1, NULL, '269b6354409c0a6c', NULL),
(4, 'reflection 1', 'insert', 'suggestions', 1, NULL, 'abf73f7001813424', NULL),
(5, 'merge 13', 'delete', 'contacts', 13, '{"id": 13, "name": "T. Echeverr\u00eda", "company": null, "title": null, "location": null, "address": null, "birthday": null, "keep_in_touch_days": null, "snoozed_until": null, "relationship_strength": 5, "notes": null, "extra": "{}", "uid": "agentmem-104fdadf57612dd7ed786285", "agent": "owner", "created_at": "2026-12-30T02:27:13Z", "updated_at": "2026-12-30T02:27:13Z", "deceased": 0, "died_on": null, "nickname": null}', NULL, NULL),
(6, 'merge 13', 'update', 'contacts', 7, '{"extra": "{}"}', '{"extra": "{\"name of contact 13\": \"T. Echeverr\u00eda\"}"}', NULL),
(7, 'merge 13', 'update', 'contact_emails', 13, '{"contact_id": 13}', '{"contact_id": 7}', NULL),
(8, 'import 1', 'insert', 'contacts', 15, NULL, '5c68f1161b2a68d23bc5d7037a533bdc', NULL),
(9, 'import 1', 'insert', 'contact_emails', 15, NULL, '493ffe54d2e2c61de6a3002089eae3e3', NULL),
(10, 'proposal p0443645f8f56', 'delete', '/', 0, '[{"schema": ["leads", ["drop table if exists \"leads\""], "true", null]}, {"rows": [["leads", null, null, {"id": 1}, "3e06d2e27f8218ba"], ["leads", null, null, {"id": 2}, "b769c46e9568ac73"], ["leads", null, null, {"id": 3}, "f5b95ef9af1cb220"], ["leads", null, null, {"id": 4}, "356b7cbb478b137d"], ["leads", null, null, {"id": 5}, "3b90983e606022a7"], ["leads", null, null, {"id": 6}, "f87343399a09f0c7"], ["leads", null, null, {"id": 7}, "2daac3383fdf5000"], ["leads", null, null, {"id": 8}, "b1412efa0d7a3354"], ["leads", null, null, {"id": 9}, "c1ab431771b5c41b"], ["leads", null, null, {"id": 10}, "f9dd7acd90ac2c5e"], ["leads", null, null, {"id": 11}, "e598249c2124ba44"], ["leads", null, null, {"id": 12}, "21d47651c0fa22e4"], ["leads", null, null, {"id": 13}, "59b3afbc66076238"], ["leads", null, null, {"id": 14}, "d958a6d64ce55607"], ["leads", null, null, {"id": 15}, "9f13e31d784f5ba7"], ["leads", null, null, {"id": 16}, "7023b9de978b7acd"], ["leads", null, null, {"id": 17}, "6e15c3b449fa7536"], ["leads", null, null, {"id": 18}, "add5fa9746830cc4"], ["leads", null, null, {"id": 19}, "3c06c9b3f9077152"], ["leads", null, null, {"id": 20}, "76075d4cbaa08e5a"], ["leads", null, null, {"id": 21}, "fb5c390f5c2497c8"], ["leads", null, null, {"id": 22}, "6acfbbc77ea37bb6"], ["leads", null, null, {"id": 23}, "e39dc3b2a8cb47f4"], ["leads", null, null, {"id": 24}, "ca2b556a1bf021b8"], ["leads", null, null, {"id": 25}, "99786fad5b48126f"], ["leads", null, null, {"id": 26}, "b68beb2192149c39"], ["leads", null, null, {"id": 27}, "b56586ab92f8b723"], ["leads", null, null, {"id": 28}, "13486e654b5d30f0"], ["leads", null, null, {"id": 29}, "59a3a9f8cef6cb15"], ["leads", null, null, {"id": 30}, "85ef114a5991a14c"], ["leads", null, null, {"id": 31}, "c0979c360ff63e0d"], ["leads", null, null, {"id": 32}, "4e3acb62ea66f26c"], ["leads", null, null, {"id": 33}, "25a54360419c989f"], ["leads", null, null, {"id": 34}, "7dd02e0178ad1e80"], ["leads", null, null, {"id": 35}, "5553995b53f18ef1"], ["leads", null, null, {"id": 36}, "ab4dd64f61e5ac8b"], ["leads", null, null, {"id": 37}, "7848a62726490549"], ["leads", null, null, {"id": 38}, "70ff4511d28a04c3"], ["leads", null, null, {"id": 39}, "8452b71c0690e471"], ["leads", null, null, {"id": 40}, "964959d9038b838e"]]}]', NULL, NULL),
(11, 'merge 11', 'delete', 'contacts', 11, '{"id": 11, "name": "Callum Reyes", "company": "Stovepipe Coffee", "title": null, "location": "Portland, OR", "address": null, "birthday": "1988-01-02", "keep_in_touch_days": null, "snoozed_until": null, "relationship_strength": 5, "notes": null, "extra": "{}", "uid": "agentmem-3bdbb60b32408b86342fc8c2", "agent": "main", "created_at": "2026-12-30T02:27:13Z", "updated_at": "2026-12-30T02:27:13Z", "deceased": 0, "died_on": null, "nickname": null}', NULL, NULL),
(12, 'merge 11', 'update', 'contacts', 10, '{"birthday": null, "extra": "{}"}', '{"birthday": "1988-01-02", "extra": "{\"name of contact 11\": \"Callum Reyes\", \"company of contact 11\": \"Stovepipe Coffee\", \"location of contact 11\": \"Portland, OR\"}"}', NULL),
(13, 'merge 11', 'update', 'contact_emails', 11, '{"contact_id": 11}', '{"contact_id": 10}', NULL),
(14, 'merge 11', 'update', 'contact_tags', 13, '{"contact_id": 11}', '{"contact_id": 10}', NULL),
(15, 'merge 11', 'update', 'contact_tags', 14, '{"contact_id": 11}', '{"contact_id": 10}', NULL),
(16, 'merge 11', 'update', 'interactions', 65, '{"contact_id": 11}', '{"contact_id": 10}', NULL),
(17, 'import 2', 'insert', 'contacts', 16, NULL, 'f76616351905adb6', NULL),
(18, 'import 2', 'insert', 'contact_phones', 1, NULL, '6dd675ea3860e0d5', NULL);
insert into "reflections" ("id", "created_at", "agent", "messages", "commits", "kept", "dropped", "reasons", "suggested", "set_aside", "undone_at") values
(1, '2026-12-30T02:27:13Z', 'main', 3, 0, 1, 1, '{"only the assistant said it": 1}', 1, 0, NULL);
insert into "_reflection_cursors" ("lane", "message_id", "settled_proposal") values
('', 33, 0);
insert into "suggestions" ("id", "title", "body", "created_at", "key", "proposed_at") values
(1, 'Give IMAP a longer time-out', 'It has timed out four times.', '2026-12-30T02:27:13Z', 'suggestion-393141fc626f9b4d', NULL);
insert into "shares" ("id", "query", "params", "note", "salt", "created_at", "expires_at", "revoked_at") values
(1, 'contacts_by_tags', '{"tags": "investor"}', NULL, 'b45760429827d37e', '2026-12-30T02:27:14Z', '2027-01-06T02:27:14Z', NULL);
insert into "_revisions" ("id", "table_name", "row_id", "field", "before", "agent", "created_at") values
(1, 'content_items', 1, 'topic', NULL, 'main', '2026-12-30T02:27:13Z'),
(2, 'content_items', 1, 'uploaded_at', NULL, 'main', '2026-12-30T02:27:13Z'),
(3, 'content_items', 2, 'topic', NULL, 'main', '2026-12-30T02:27:13Z'),
(4, 'content_items', 2, 'uploaded_at', NULL, 'main', '2026-12-30T02:27:13Z'),
(5, 'content_items', 3, 'topic', NULL, 'main', '2026-12-30T02:27:13Z'),
(6, 'content_items', 3, 'uploaded_at', NULL, 'main', '2026-12-30T02:27:13Z'),
(7, 'content_items', 4, 'topic', NULL, 'main', '2026-12-30T02:27:13Z'),
(8, 'content_items', 4, 'rendered_at', NULL, 'main', '2026-12-30T02:27:13Z'),
(9, 'content_items', 5, 'topic', NULL, 'main', '2026-12-30T02:27:13Z'),
(10, 'content_items', 5, 'scripted_at', NULL, 'main', '2026-12-30T02:27:13Z'),
(11, 'content_items', 6, 'topic', NULL, 'main', '2026-12-30T02:27:13Z');
insert into "_memory_summaries" ("memory_id", "is_stale", "is_withdrawn") values
(28, 0, 0);
insert into "_tag_keys" ("tag_id", "key") values
(1, 'investor'),
(2, 'advisor'),
(3, 'friend'),
(4, 'designer'),
(5, 'customer'),
(6, 'family'),
(7, 'press'),
(8, 'lawyer'),
(9, 'community');
insert into "_memory_meanings" ("memory_id", "slot", "seq", "vector", "words") values
(1, -1048576, 1798597633040008, X'E73802E77823A3002301D6AA80662EE9D2F2D677DC915E030183F6E6BC2103E4EBFE7337890DC0FEED77E4704625159B0AC7F58C939CC6F3FB7E73E26FFCDD560C47A080A366E298BE38291511D6F28A06B91D44A523E2430B689A82A4DCD5A8', X'C6460000F46C0000068800006E46000089600000182013F3'),
(2, -1048575, 1798597633043316, X'6B2EA280ADEDC505BAB41515C9B8D0985376D654C803863062B5FA6C33E3A2DBDA4097ABDB8F467E26CFE461DF8F032C25365DBE1B209A7267C2EF4B3AD607718C8FEBAA5A147C895D464C95D58D6DF3ACB8885D6476311B71E2ABC33A3174F0', X'71C10000D7040000182013F3'),
(3, -1048574, 1798597633045067, X'37281753F60BF3A30C4AF2F93BB856A8B584B33E62E0D28732F678F19B851B59916222E2E3EBDDEB9A27641AD6B03261E6A760BE8C373444F20D1C06444B0D278C3B4E5B9B936059EC97C7DFCA69A4466AFD0D04AA8C96422778D2E0A8459596', X'9F2A0000080D00002D4F0000329800005845E288'),
(4, -1048573, 1798597633047229, X'BA9600BF48D62767C0B7802A34DA91B8945D8C57EC4765CF0C25891A8B47F36D11A09C372B0F8C0D64D3826AF105949E44EDEE2573001059BF88659693E5AF7F4AA0636E77B9B24835AEFE67F9192813EE9F6B420ACFF3B59BE251B4CDC0EBF1', X'7D86000057110000BA9D00007366000019C600000FD805AD9C2513E5'),
(5, -1048572, 1798597633049574, X'52ED204AD4FAFA14AE6360F60E16A5F761EE7A4C11B176177D1AE92A9267D2529448122A2BC2E1EDA35420B208512DEBC2323DBD0B1743E05D94502FF1F01204164DF5BA2C07876D90BB4ADD88395AE56B3EA73394BC5412BC6BD18943ACFF3E', X'082D000039A200007D7D0000EFBC000092C10000E875000004BBEFC1E246ADD91E7A0000'),
(6, -1048571, 1798597633051643, X'80C528FBDF1E74DBCC6D21661BFBF5B5D12F6A51A22D717B449E481B96DCA0F4A444F07789D9C4ADC17CE2ABDCA651E3602A734628F6DF2C3F9EBE997000D2EECCE6D1CC154703085F29BFE3232142115F130E22F244321F1CC359561A5CEF31', X'D46A00007E340000E3920000381A0000F7220000'),
(7, -1048570, 1798597633053418, X'40E920705AAFD97B0C59A8AC1A1C73A8B1FCDED0D0CDEB08D083FC50A7FDCAF3F598D9464FC0CA6E1F19EFAB2CD05F9728B9FA0F8FD4F984F16616B760E39DD15C41717AAE06F77D0474112F186257AF69EF9399BABB2993E767E1F677656478', X'8F14000017890000C911000089080000E36500001B1C88FD'),
(8, -1048569, 1798597633055630, X'D577E29764F6A80EDBD2521D9062F7C7D286A6E25A4DCA0E4DE230D22B6CD1E209BA772021EB209A8829DA6C4ECCF4437A1CF06E3B4695392A29AEE26FEDCCF02C7E4ABEC320B4B1381BEAE5D635222CC0A58B4A5F44CBF53553BD93F13C1EAF', X'FD2E0000EFB200009D7700003A920000DC9D0000494B0000'),
(9, -9437184, 1798597633063951, X'7E7053E58C3DB4A5D8D04F18E2BFF3FB6CEEC6F544B07D10A7B257209A1221EF6CCE580B9DC966A522F7BA899E309B8B839AC01A2EA56B68A33B806A05C83015A097451E8815EA9F34CCB8CFD5A432326E3DA7FA242C4178CD82E0F628CF48A4', X'55640000B8660000182013F3'),
(10, -10485760, 1798597633070619, X'167412FFBCAC8961D55CD61AC1EDAD576C864EBDC8B07B5B21D25FC1D81273A24C6D542AAC00476D394473793CEC8A2C6C999DAA4AE3E4AE27B109E94408FAA9EA7B074746CD0C2C9628F41E378B317DA58A69B75CBD532016F347DE53111F9A', X'2F160000B8660000182013F3'),
(11, -11534336, 1798597633075889, X'E9E791AC303AABA063D403AE7C361F904458664FBE180A4F87B344B351725A36079F246E23A4DB6FFF02C0A07E102AC416D0C0D5C9DD241A1DFA9937235FC41175240BF911EE76237E49B24826B6A855BA30CABF8CEA7E9814A53B0E84CE0523', X'1663000000A40000182013F38EC50000'),
(12, -12582912, 1798597633081546, X'E0C7C1FD309B29B41ED681BF6F36579045302F4FBB3C4E4B67DB48B27272787C131F007E23A8D3CD5F22D9A00E142B6404A11226DB7CC24A6B603BCEB0898B3472CFC0CA2419BBEE9A60075F2DB6961284B0FEADFDE22D33B69D049B74DA5EA9', X'1663000000A400004F5D000004BBEFC1E246ADD9'),
(13, -13631488, 1798597633087100, X'F8C7813DF8DAA36A7F9601B6703C1790453066CE5E481E4F2797489B73723A57069E906E23E8DBFDFE2240AED4002BC422F430C2413D88A185ECE32F8FC2CF1932CD094BB33761C38C61B73A8605C320A1010EB78C0794075195DB50365C78BB', X'166300005711000000A40000429800000FD805AD'),
(14, -14680064, 1798597633092721, X'E8EB00FD181A09A82FDC11BF7A361790453004CB370C0A4FC7F3503B50761A34029F12EF01A4FB2FDE00CBA8A65228C883C6D500E2B9F756D057CB26AD5BDD4A32447B6CB87AF7743C0886CB2787EA57B526A478EEF3D7D83AAAB00758941B27', X'1663000000A40000912F0000FE3F0000F4D96595'),
(15, -15728640, 1798597633097243, X'64CF01EE931B03B033D64AAE2E7A5B9056B8624A0CBC160FAE9704367A777A13861202FC05EEDAA8DE304BE8BF4269A2D3E39E0D7DF4A84ECCB6B575F0459300315D0CDBB349A9E1D361F36B01AC977E39ED850F9380771E2DC7F5025EDE8EDF', X'92A90000166300005221000000A400003E180000'),
(16, -15728639, 1798597633102684, X'77CB0F4E971F83D5B6964EABAA59DB001AFD02022CBD94A7FA351436DA6D7F9BDC4203FD05EE72AC8F796B68BFCA49B7B07DDFAFF37254BA4963F05424E63A1C474FFDFBC1893159038AE9272B96B22661BD1E08D6A7DD9268C4D7D88727C74A', X'92A9000052210000217D0000BAF9C0B338AF6EC3'),
(17, -17825792, 1798597633106678, X'5326C2EE3C9D752C97E97D86BDAF0E08D14CA75FA8C1500A62AEE6F4721AA89FEABB98320C2A83DC6E4B70CC66D51E359CF3CC3F056782F665F283E76A7071A5BEF3FBA011390CFDCD1FB5634DCD5667775425C9A3E4312195F7BC3A1CED41C8', X'2BA10000338E00001B1C88FD182013F3'),
(18, -18874368, 1798597633128806, X'BA9600BF48D62767C0B7802A34DA91B8945D8C57EC4765CF0C25891A8B47F36D11A09C372B0F8C0D64D3826AF105949E44EDEE2573001059BF88659693E5AF7F4AA0636E77B9B24835AEFE67F9192813EE9F6B420ACFF3B59BE251B4CDC0EBF1', X'7D86000057110000BA9D00007366000019C600000FD805AD9C2513E5'),
(19, -18874367, 1798597633146708, X'6D14138D3935E41186F4EB02D255889F9C4EDF9480C10799E6B7BF809D923835F7676D8B0929282272543348BB3955EDC2EC36D2CED2DB8A6881145A66A75754E0D0014FB35CFAA398F1446579EF878E4AB9DA3D820E47DDEDEFE8E76E9C3B2F', X'CB810000182013F33012EDE9'),
(20, -18874366, 1798597633157469, X'BEC4233F48D4A27BEDB7A03210D0973944F0254E6E4135CF2D87AD3BAB4133552080D9120B0B929D45F74296D0A43195E8BF0C44F1CEB7459AAC458FE2ED28F6B30F4EB651AF535006BDEA9AC713BAEB373EACF786D5ECF7F830D1683508EE6E', X'57110000BA9D00000FD805AD'),
(21, -18874365, 1798597633172904, X'C071C2B11BF6DB676A68B67B4FD2829F407E69FCD94B168E9EBE6912B25FE16247B8DA340340C19314896A1CE8886A23168B399DAA6F3691CCCE049C30198FE39FA816C222FC326543D1858DC6E1829EB58F17427E2E786EC362052F56EA8FFE', X'CBA60000D8880000946300007D7D0000D7260000'),
(22, -18874364, 1798597633179836, X'4659E7B107F6DB83CE080D7C693A94052A2F58174F8A089463D260B713BFB56B343E2285A493CEA37881CFF6ACACD114226410D7F90100FE0CF9EF31CCEF49FBD5CE02FD5075566993AD2A63AC03C98843998D3A8B6C70FC820B28281E9308BB', X'3C67000021AC0000947200005845E288'),
(23, -24117248, 1798597633187527, X'CCF32C353627289DD11997378F32C84202FB6EF67E7F43CE2D5EEAFAF76BBC54414917A3606510F628E99C14D81E7F97636051F8218AFE6BAFE67AFA79641C8DFB00BDAB47949E9C722A11130B5D4CAE17BEC84C15BE8D2B1D431E8F4D41CC49', X'601600003A920000AA540000B58E000002C20000373C000067D88E8F'),
(24, -24117247, 1798597633193138, X'41FDF0947A26AA54D954534B09F346E0924046AA535D4A8E1842FAD3AF6AB44469FF302049F628B2A12A1844FC5C5EC32630056B9497FC8B22EBAE34F77D9007437EEB17BEA875696F3B09645207CDAEC113CF06362993721C69AF994E089156', X'039700003C3D00003A9200003C920000D20C0000'),
(25, -26214400, 1798597633198039, X'41C8187D174337C8D51C026E4F50F7E144A6FE1A271EF25F5D1F3A8E5035CE760D4AF55BD227598B5A7CD3A3670E5D41C034AF12D8AA8227A8C2C1DBB4EEA8843329318F95F32C988232B9A8E98E29E9C6A122B60B8F2217B5DAA0781C7BA0B6', X'D38A0000D1450000491A000058B50000DB3F0000C6840000B39F000051B40000'),
(26, -27262976, 1798597633201439, X'BCF96FD1FABC5A0D6E50D6244BD395A998EE6EE28A0DC2109CADF086535D43D3D4B7DB369B60E02885689C05CCD80DBA40C5880A1DE681FE15AF2CF70C386DD06765D0DC71423FEE63C84852A6259864117291596DFA53A77858EB3E31589B55', X'89080000946300002E2C0000BC030000F9420000F4D96595'),
(27, -28311552, 1798597633215316, X'44D9A1977E16BB9F73D4DAF7067261E38216C6CACE5D4EC81843F0001779050109F7F31265E0B872A968B6AD785CDE13E5F6CCA070E7C440A80B2308F9B89F8AE96A3A3630CF53B63EBE0ED7EE66B8FEF29B1F6C5CFD4B0A15B90C1685371B00', X'3C920000606300004D2C0000280D0000494B0000'),
(28, -29360128, 1798597633249318, X'44F1303132A6AADDC94DDB3709724CC2926A6EB6577F42CE395AFA52EF6FB44441FD1522417F10B22D691C15DC5C5FD7EA7FCD8C6D077812F6B216E8FFB1922960C581CB0ACD5D480E2D6BFB33614D7E4D03FAC5BCE4A86E82A6AAEE4F12B002', X'709D000060160000039700003A9200003C3D00003C9200001DAC0000AA540000B58E000002C20000373C0000D20C000067D88E8F'),
(29, -30408704, 1798597633255413, X'F8F6253326EEB22FBF2A02F383E8ECE6C2EC6EAE726D169E2D17AABBB759604407A0DF20226D10F7B8719A3FD41D7C074A49528C51D42C5859957D245C125319300307FA4F13E3CD43AC58F0CA62BEF8084801CFD5C4099304AA58489B0AE1F9', X'FD2E000057110000D7AE00006CB100003A920000B58E0000D2B0000002C20000373C000032980000946F00000FD805AD'),
(30, -31457280, 1798597633274994, X'FFE98E9352D0F3B399FC0FF7EF4AC67D5267FDAB2864B3C83CEFF3BA7324DEAC07E4865339E9143AD1E34339D19D658360B2353F9CE32C1F6F13960054ED358C289836FD66994446325D3C29855D14187A497ABE8336F9EC9C1C9BC467289B7C', X'B79D00009369000067B30000479C000051B400003C14868B'),
(31, 32505856, 1798597633293154, X'CCFB4B1BFCBDB20D74A2242E7FD3B5A6902E6CFE588C028E9AE9C8A692F852D4057B9B251BE6039A856088044C102FE3F004B6E742A27C62CE7CFE5ACE0018430EA083E08263DF8566D6355467572D63FAA35F726D0BF9F73986B71BB87DDCBA', X'946300002C7F000065530000'),
(32, 32505857, 1798597633294056, X'3AB9292F25029B58CD5ADFBAA7700EA606BAF5F9048991CD4826A81D527FDF2CD334720F67DFD8BF3B6A6AEC646D5FB8556F5379DADDCE0BF3DD30CA19CAF472D0452E365F746A11976B7226082124C808DABBE538260AC254A093129DA6F841', X'51A10000651300003C3D00006E4600006E530000'),
(33, 32505858, 1798597633294493, X'FB4ACD0159A9CE34EEF46BB546EA36303517F241C693F6975B5DCB6E414E035E10BB875676D4143F6291176A88006EF206BFF6F6A67885EC0129B6CD2F38C4CFD9F82EBCFB2E5372FDA61CF009F9A080CCCC59A58233E249B94F3C807347E10F', X'7D6D00005678000009140000751D0000E4C40000'),
(34, -35651584, 1798597633407976, X'EBFEDEAD9C69C7246FE5E2070FEA26FC1556E200C8035212573DCB6C0842221E98FF970626B4043E631336222A036EFA3749614069BC8C38903E7FF9403DD411F9AB17D7779CF4B5F8C6946605FF43C344CA0DF1C3417319A8FCB95887DCF53F', X'7D6D00005678000092C10000182013F3E4C40000'),
(35, -36700160, 1798597633428907, X'E6B563151CE3F797194913C08C6364780EB0E07A39F060F94D7D34468DA6D3C648FCA07E617D75746546DE8C028CD9C961FE947FF716AC2BB6C2AD3F5C6D91A5CC4B1DB3A64FD206A22309F87B511C3B778257CC54A1B8CBEB9B98F8E5361E32', X'28910000D36D0000B722000023360000A6600000'),
(36, -37748736, 1798597633980239, X'9A6EA3B19C16F4F62CB1DD6CFAB237BE178BA63DEC33A7DB7F7777EB810566441BFE0FD6062FF38D4D9FD286124536876E82576277FCBB49477EA3391740C940FC65C9E69DC498363CA688E49ED8DD2B36C940FD090803FA32B08D27D02E0940', X'346300001A4E0000A875000010C40000E7180000'),
(37, -38797312, 1798597634517012, X'6A277C67711BAD50024CDA65213FFED74DC083581AB1072081EAE6DE454DF1BB03F9607F28192E1AC28AD7F6C1696FEE9CBCA1A18EC965E29472A91E64CC70A4AA7DACA7746AB9CF3C9B3F013ABBE90843879FBEF6B210A51D72CC27EA955211', X'2A52000045A50000BE600000');
delete from interactions_fts_data;
insert into "interactions_fts_data" ("id", "block") values
(1, X'050925'),
(10, X'0000000002074600070401010101010201010301010501010601010701010000'),
(137438953473, X'000000680430616E6441060101060105636174636841020201066C61756E636841060101090107726F61646D617041060101050106737072696E674106010108010474616C6B4106010102020268654108010104050305726F756768410601010301027570410203040A0A0D0E0D0B0A0C'),
(274877906945, X'0000005B063061626F757442060101030202736B42060101020103666F72420601010501057072696365420601010401087175657374696F6E420203030369636B4202020105736D616C6C420601010601047465616D4206010107040C090A0C0D080C'),
(412316860417, X'0000006406306166746572430601010602046761696E43060101050302726543060101020105636F66666543020201046E6578744306010108010672656C65617343060101090105737065616B43060101040103746865430601010702016F4306010103040C0B090A0B0D0C0A'),
(549755813889, X'00000AF4063061626F757403060101030206010103040601010303060101030206010103040601010303060101030106010103010601010301060101030206010103070601010306060101030206010103050601010304060101030706010103020601010302046674657204060101060B0601010605060101060506010106020601010603060101060A060101060906010106030601010602046761696E04060101050B0601010505060101050506010105020601010503060101050A06010105090601010503060101050302726504060101020B0601010205060101020506010102020601010203060101020A060101020906010102030601010202026E6401060101050106010106040601010602060101050206010106010601010502060101060306010105010601010602060101060906010105010601010505060101060106010105010601010502060101060506010106020601010603060101060506010105020601010603060101050406010105010601010501060101050202736B0106010106020601010202060101020306010106010601010202060101060106010102020601010202060101060206010102030601010201060101020106010102010601010202060101020206010106010601010604060101020206010106010601010603060101020206010102050601010204060101020306010106040601010201060101060106010102030601010601060101060106010106010563617463680202020402020402020302020402020202020F020204020205020202020203020207020202046F6666650402020B02020502020502020202020302020A02020902020302020103666F720106010107020601010502060101050306010107010601010502060101070106010105020601010502060101070206010105030601010501060101050106010105010601010502060101050206010107010601010704060101050206010107010601010703060101050206010105050601010504060101050306010107040601010501060101070106010105030601010701060101070106010107010568617070690706010102180601010201060101020506010102050601010202060101020306010102040601010203060101020206010102040601010201060101020203656C700706010104180601010401060101040506010104050601010402060101040306010104040601010403060101040206010104040601010401060101040109696E74726F6475637401060101080602030106010108030601010805060101080C060101080106010108020203010203030601010801060101080102030502030202030302030402030206010108010203020203020601010802020301020301060101080106010108010601010801066C61756E63680206010109040601010904060101090306010109040601010902060101090F060101090406010109050601010902060101090306010109070601010901046D65657407060101091806010109010601010905060101090506010109020601010903060101090406010109030601010902060101090406010109010601010901046E65787404060101080B0601010805060101080506010108020601010803060101080A06010108090601010803060101080205756D62657201060101040706010104030601010405060101040C0601010401060101040606010104010601010411060101040506010104040601010401060101040106010104010570656F706C0706010107180601010701060101070506010107050601010702060101070306010107040601010703060101070206010107040601010701060101070204726963650306010104020601010404060101040306010104020601010404060101040306010104010601010401060101040106010104020601010407060101040606010104020601010405060101040406010104070601010402060101040109717561727465726C690102020702020302020502020C02020102020602020102021102020502020402020102020102020306657374696F6E030203020203040203030203020203040203030203010203010203010203020203070203060203020203050203040203070203020203030369636B0302020202020402020302020202020402020302020102020102020102020202020702020602020202020502020402020702020202020102726507020218020201020205020205020202020203020204020203020202020204020201020203046C65617304060101090B0601010905060101090506010109020601010903060101090A060101090906010109030601010902066F61646D61700206010105040601010504060101050306010105040601010502060101050F0601010504060101050506010105020601010503060101050706010105010473656E7401060101020706010102030601010205060101020C060101020106010102060601010201060101021106010102050601010204060101020106010102010601010202046D616C6C03060101060206010106040601010603060101060206010106040601010603060101060106010106010601010601060101060206010106070601010606060101060206010106050601010604060101060706010106020601010602047065616B04060101040B0601010405060101040506010104020601010403060101040A0601010409060101040306010104030472696E670206010108040601010804060101080306010108040601010802060101080F06010108040601010805060101080206010108030601010807060101080206756767657374070601010518060101050106010105050601010505060101050206010105030601010504060101050306010105020601010504060101050106010105010474616C6B0206010102040601010204060101020306010102040601010202060101020F0601010204060101020506010102020601010203060101020706010102020365616D0306010107020601010704060101070306010107020601010704060101070306010107010601010701060101070106010107020601010707060101070606010107020601010705060101070406010107070601010702060101070202686501060101030108010104050206010107020801010405020601010302080101040501060101030208010104050206010107010601010301080101040502080101040501060101070506010107020601010701060101030106010103010601010704080101040501060101030106010103020801010405020601010703080101040502080101040503080101040501060101070306010107010601010302080101040503060101030406010103010601010301060101030305726F7567680206010103040601010304060101030306010103040601010302060101030F060101030406010103050601010302060101030306010103070601010302016F0406010103030801010307080601010305060101030506010103020601010303060101030108010103070108010103070508010103070306010103020801010307020801010307030801010307020601010302080101030701060101030208010103070208010103070408010103070108010103070202776F070601010618060101060106010106050601010605060101060206010106030601010604060101060306010106020601010604060101060106010106010275700202030402030402030302030402030202030F020304020305020302020303020307020303036461740102030702030302030502030C020301020306020301020311020305020304020301020301020304613333318101811F2B218120434170444233484360323E3B2833444760334244425F813A43784028'),
(687194767361, X'0000000E06306C756E636844020204'),
(824633720833, X'0000001C0930636F6E74726163744502020106726576696577450203040D'),
(962072674305, X'00000536063061626F7574030102010401030102010401030101010101010102010D0102010501040107010201070102046674657204010B0105010501020103010A010C010F0102046761696E04010B0105010501020103010A010C010F010302726504010B0105010501020103010A010C010F0102026E64020104010201020101010201030103010901010105010101010102010501020103010501020103010401010101010202736B03010201030101010201010102010201020103010101010101010201020101010601010103010201050104010301040101010101030101010101020101056361746368020104010401030106010F010401050102010301070102046F66666504010B0105010501020103010A010C010F0103066E747261637445010103666F72030102010301010102010101020102010201030101010101010102010201010106010101030102010501040103010401010101010301010101010201010568617070690701180101010501050102010301040103010201040101010203656C700701180101010501050102010301040103010201040101010109696E74726F6475637407010101030105010C01010102010101030101010101050102010301040102010101020102010201010101010101010101066C61756E6368020104010401030106010F01040105010201030107010204756E6368440101046D65657407011801010105010501020103010401030102010401010101046E65787404010B0105010501020103010A010C010F010205756D6265720801030105010C0101010601010111010501040101010101010570656F706C070118010101050105010201030104010301020104010101020472696365030102010401030102010401030101010101010102010D010201050104010701020107010109717561727465726C690801030105010C01010106010101110105010401010101010306657374696F6E030102010401030102010401030101010101010102010D01020105010401070102010701030369636B030102010401030102010401030101010101010102010D010201050104010701020107010102726507011801010105010501020103010401030102010401010103046C65617304010B0105010501020103010A010C010F01030476696577450102066F61646D6170020104010401030106010F0104010501020103010701010473656E740801030105010C010101060101011101050104010101010102046D616C6C030102010401030102010401030101010101010102010D0102010501040107010201070102047065616B04010B0105010501020103010A010C010F01030472696E67020104010401030106010F01040105010201030107010206756767657374070118010101050105010201030104010301020104010101010474616C6B020104010401030106010F0104010501020103010701020365616D030102010401030102010401030101010101010102010D0102010501040107010201070102026865020102010201020102010101020102010101030101010501020101010101010104010101010102010201030102010301040101010201030104010101010103010305726F756768020104010401030106010F010401050102010301070102016F0401030108010501050102010301010101010501030102010201030104010101020102010401010106010202776F07011801010105010501020103010401030102010401010101027570020104010401030106010F010401050102010301070103036461740801030105010C0101010601010111010501040101010101042B18181632401D180A411F1D3B1E081E181F1F2A232C291C18081E1E2A181C201C29441D2D1C1A');
delete from interactions_fts_idx;
insert into "interactions_fts_idx" ("segid", "term", "pgno") values
(1, X'', 2),
(2, X'', 2),
(3, X'', 2),
(4, X'', 2),
(5, X'', 2),
(6, X'', 2),
(7, X'', 2);
delete from interactions_fts_content;
insert into "interactions_fts_content" ("id", "c0", "c1") values
(1, 'Quarterly update', 'Sent the numbers and asked for introductions.'),
(17, 'Catch-up', 'Talked through the roadmap and the spring launch.'),
(33, 'Quick question', 'Asked about pricing for small teams.'),
(49, 'Coffee', 'Agreed to speak again after the next release.'),
(65, 'Catch-up', 'Talked through the roadmap and the spring launch.');
delete from interactions_fts_docsize;
insert into "interactions_fts_docsize" ("id", "sz") values
(1, X'0207'),
(17, X'0208'),
(33, X'0206'),
(49, X'0108'),
(65, X'0208');
delete from interactions_fts_config;
insert into "interactions_fts_config" ("k", "v") values
('version', 4);
delete from tasks_fts_data;
insert into "tasks_fts_data" ("id", "block") values
(1, X'0C3206'),
(10, X'00000000010C0C000C0101010201010301010401010501010601010701010801010901010A01010B01010C0101'),
(137438953473, X'000000380230610102040104676976650102020104696D617001020301066C6F6E67657201020501036F7574010207010474696D65010206040609090B08'),
(274877906945, X'000000490730636F6D70617202020201066C61756E6368020601010301077061796D656E740202040205726F7669640202050106737072696E67020601010201057468726565020203040B0D0C0A0D'),
(412316860417, X'000000420630647261667403020201066C61756E636803060101030104706167650302050204726963650302040106737072696E6703060101020103746865030203040A0D09090D'),
(549755813889, X'0000004307306C61756E63680406010103010470616765040205020472696365040204020675626C6973680402020106737072696E6704060101020103746865040203040D09090B0D'),
(687194767361, X'0000003706306D6172656E0502030109717561727465726C69050205010473656E64050202010374686505020401057570646174050206040A0E0908'),
(824633720833, X'000000210730646F6D61696E060204010572656E65770602020103746865060203040B0A'),
(962072674305, X'000000370530666169720702050109696E74657276696577070206010374686507020302047261646507020404066E736372696207020204090E0809'),
(1099511627777, X'0000002C06306F726465720802060101730802050203686F700802040203796E630802020103746865080203040A060808'),
(1236950581249, X'000000340730637573746F6D0902060105656D61696C09020201046C61746509020401056F726465720902050103746865090203040B0A090A'),
(1374389534721, X'00000024043062696E0A020401036F75740A020501037075740A020201037468650A020304080808'),
(1511828488193, X'00000021053063616C6C0B0202010764656E746973740B020401037468650B020304090C'),
(1649267441665, X'0000001304306F6E630C020303026C690C02020408');
delete from tasks_fts_idx;
insert into "tasks_fts_idx" ("segid", "term", "pgno") values
(1, X'', 2),
(2, X'', 2),
(3, X'', 2),
(4, X'', 2),
(5, X'', 2),
(6, X'', 2),
(7, X'', 2),
(8, X'', 2),
(9, X'', 2),
(10, X'', 2),
(11, X'', 2),
(12, X'', 2);
delete from tasks_fts_content;
insert into "tasks_fts_content" ("id", "c0", "c1") values
(1, 'Give IMAP a longer time-out', NULL),
(2, 'Compare three payment providers', 'Spring launch'),
(3, 'Draft the pricing page', 'Spring launch'),
(4, 'Publish the pricing page', 'Spring launch'),
(5, 'Send Maren the quarterly update', NULL),
(6, 'Renew the domain', NULL),
(7, 'Transcribe the trade fair interviews', NULL),
(8, 'Sync the shop''s orders', NULL),
(9, 'Email the late orders'' customers', NULL),
(10, 'Put the bins out', NULL),
(11, 'Call the dentist', NULL),
(12, 'Only once', NULL);
delete from tasks_fts_docsize;
insert into "tasks_fts_docsize" ("id", "sz") values
(1, X'0600'),
(2, X'0402'),
(3, X'0402'),
(4, X'0402'),
(5, X'0500'),
(6, X'0300'),
(7, X'0500'),
(8, X'0500'),
(9, X'0500'),
(10, X'0400'),
(11, X'0300'),
(12, X'0200');
delete from tasks_fts_config;
insert into "tasks_fts_config" ("k", "v") values
('version', 4);
delete from content_items_fts_data;
insert into "content_items_fts_data" ("id", "block") values
(1, X'061A0900'),
(10, X'00000000010C0C000C0101010201010301010401010501010601010701010801010901010A01010B01010C0101'),
(137438953473, X'000000270530666976650102040102696E0102030304766F696301020201056D696E757401020504090709'),
(274877906945, X'0000002A0530666976650103040102696E0103030304766F696301090201010201056D696E75740103050409070C'),
(412316860417, X'00000027063063686F7365020204010673716C6974650202050102776502020302026879020202040A0B07'),
(549755813889, X'0000002A063063686F7365020304010673716C6974650209050101020102776502030302026879020302040A0E07'),
(687194767361, X'0000002F023061030202010964617368626F61726403020601026F66030204010374686503020502036F757203020304060E0708'),
(824633720833, X'00000032023061030302010964617368626F61726403090601010201026F66030304010374686503030502036F75720303030406110708'),
(962072674305, X'0000002A0630636861736504020201046C6174650402030105706179657204020402046F6C6974040205040A090A'),
(1099511627777, X'000000380630636861736504030201046C6174650409030101020105706179657204030404046D656E74040601010302046F6C6974040305040A0C0A0B'),
(1236950581249, X'000000320230610502030104636F737405020601066C61756E636805020401067265616C6C690502050104776861740502020406090B0B'),
(1374389534721, X'000000380230610503030104636F737405090601010301066C61756E636805090401010201067265616C6C6905030501047768617405030204060C0E0B'),
(1511828488193, X'0000002C073072657475726E06020301047465617206020501037661740602020107776974686F7574060204040B0908'),
(1649267441665, X'00000032073072657475726E06090301010301047465617206030501037661740609020101020107776974686F7574060304040E090B');
delete from content_items_fts_idx;
insert into "content_items_fts_idx" ("segid", "term", "pgno") values
(1, X'', 2),
(2, X'', 2),
(3, X'', 2),
(4, X'', 2),
(5, X'', 2),
(6, X'', 2),
(7, X'', 2),
(8, X'', 2),
(9, X'', 2),
(10, X'', 2),
(11, X'', 2),
(12, X'', 2);
delete from content_items_fts_content;
insert into "content_items_fts_content" ("id", "c0", "c1", "c2") values
(1, 'Invoices in five minutes', 'invoicing', NULL),
(2, 'Why we chose SQLite', 'SQLite', NULL),
(3, 'A tour of the dashboard', 'dashboard', NULL),
(4, 'Chasing late payers politely', 'late payments', NULL),
(5, 'What a launch really costs', 'launch costs', NULL),
(6, 'VAT returns without tears', 'VAT returns', NULL);
delete from content_items_fts_docsize;
insert into "content_items_fts_docsize" ("id", "sz") values
(1, X'040100'),
(2, X'040100'),
(3, X'050100'),
(4, X'040200'),
(5, X'050200'),
(6, X'040200');
delete from content_items_fts_config;
insert into "content_items_fts_config" ("k", "v") values
('version', 4);
insert into "_undoable" ("proposal_id", "applied_at", "summary", "undoing") values
('p0443645f8f56', '2026-12-30T02:27:14Z', 'Creates the table leads; adds 40 rows to leads', NULL);
insert into "task_contacts" ("id", "task_id", "contact_id") values
(1, 5, 1);
insert into "_task_line" ("id", "hold", "priority", "created_at", "type", "skill", "project", "ready_at", "due_at", "is_deferred", "is_overdue") values
(1, 0, 8, '2026-12-30T02:27:13Z', 'suggestion', NULL, NULL, NULL, NULL, 0, 0),
(3, 0, 1, '2026-12-30T02:27:13Z', NULL, 'writing', 'Spring launch', NULL, '2026-12-29T23:59:59Z', 0, 1),
(4, 1, 2, '2026-12-30T02:27:13Z', NULL, NULL, 'Spring launch', NULL, NULL, 0, 0),
(5, 0, 3, '2026-12-30T02:27:13Z', NULL, 'email', NULL, NULL, '2027-01-03T17:00:00Z', 0, 0),
(6, 0, 5, '2026-12-30T02:27:13Z', NULL, NULL, NULL, '2027-01-29T02:27:13Z', NULL, 1, 0),
(8, 2, 5, '2026-12-30T02:27:13Z', 'sync', NULL, NULL, NULL, NULL, 0, 0),
(9, 2, 5, '2026-12-30T02:27:13Z', NULL, NULL, NULL, NULL, NULL, 0, 0),
(10, 0, 5, '2026-12-30T02:27:13Z', NULL, NULL, NULL, '2027-01-05T19:00:00Z', NULL, 1, 0),
(11, 0, 5, '2026-12-30T02:27:13Z', NULL, NULL, NULL, '2026-12-30T04:27:13Z', NULL, 1, 0),
(12, 0, 5, '2026-12-30T02:27:14Z', NULL, NULL, NULL, NULL, NULL, 0, 0);
insert into "_task_counts" ("state", "total") values
('later', 4),
('next', 4),
('overdue', 1),
('stuck', 2);
delete from sqlite_sequence;
insert into "sqlite_sequence" (rowid, "name", "seq") values
(1, '_revisions', 11),
(2, '_memory_vectors', 61),
(3, 'memory_lines', 0),
(4, 'task_lines', 0),
(5, 'contacts', 16),
(6, 'tags', 9),
(7, 'contact_tags', 15),
(8, 'contact_emails', 15),
(9, 'interactions', 69),
(10, 'memories', 38),
(11, 'reflections', 1),
(12, 'tasks', 12),
(13, 'suggestions', 1),
(14, 'task_contacts', 1),
(15, 'content_items', 6),
(16, 'content_topics', 3),
(17, 'api_calls', 177),
(18, 'imports', 2),
(19, 'shares', 1),
(20, 'contact_phones', 1);
CREATE UNIQUE INDEX proposals_open on proposals (agent, request_hash)
  where state in ('pending', 'approved');
CREATE INDEX proposals_by_state on proposals (state, expires_at);
CREATE INDEX audit_log_by_proposal on audit_log (proposal_id) where proposal_id is not null;
CREATE TRIGGER audit_log_no_update before update on audit_log begin
  select raise(abort, 'audit_log is append-only');
end;
CREATE TRIGGER audit_log_no_delete before delete on audit_log begin
  select raise(abort, 'audit_log is append-only');
end;
CREATE TRIGGER audit_log_no_replace before insert on audit_log
when exists (select 1 from audit_log where id = new.id) begin
  select raise(abort, 'audit_log is append-only');
end;
CREATE INDEX memories_by_weight on memories (kind, pinned, importance) where kind != 'message';
CREATE INDEX memories_by_successor on memories (superseded_by) where superseded_by is not null;
CREATE INDEX memory_episodes_by_session on memory_episodes (session) where session is not null;
CREATE INDEX procedure_runs_by_memory on procedure_runs (memory_id);
CREATE INDEX memory_errors_by_type on memory_errors (error_type);
CREATE INDEX memory_messages_by_session on memory_messages (session);
CREATE INDEX memory_messages_by_turn on memory_messages (turn_key) where turn_key is not null;
CREATE INDEX memory_history_by_memory on memory_history (memory_id);
CREATE INDEX memory_history_by_text on memory_history (json_extract(before, '$.text'))
  where json_extract(before, '$.text') is not null;
CREATE INDEX _memory_links_backwards on _memory_links (linked_id);
CREATE INDEX _similar_memories_backwards on _similar_memories (other_id);
CREATE UNIQUE INDEX _memory_index_by_slot on _memory_index (slot);
CREATE INDEX _memory_index_by_key on _memory_index (text_key);
CREATE INDEX _memory_index_by_who on _memory_index (who, slot);
CREATE INDEX _memory_index_by_time on _memory_index (valid_from);
CREATE INDEX _memory_index_by_kind on _memory_index (kind, valid_from);
CREATE INDEX _memory_names_by_memory on _memory_names (memory_id);
CREATE INDEX _memory_vectors_missing on _memory_vectors (memory_id) where vector is null;
CREATE VIEW _reindex_memory (memory_id) as select null where false;
CREATE TRIGGER _reindex_memory_run instead of insert on _reindex_memory begin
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
CREATE TRIGGER memories_inserted after insert on memories begin
  delete from _memory_index where memory_id = new.id;
  insert into _memory_index (memory_id, slot, kind, private_to, valid_from, valid_until, project)
  values (
    new.id, iif(new.kind = 'message', 1, -1) * (new.id << 20), new.kind,
    iif(new.private, new.agent, null), new.occurred_at,
    min(coalesce(new.expires_at, '~'), coalesce(new.superseded_at, '~')), new.project
  );
  insert into _reindex_memory values (new.id);
end;
CREATE TRIGGER memories_keep_identity before update of id, kind on memories
when new.id != old.id or (new.kind = 'message') != (old.kind = 'message') begin
  select raise(abort, 'a memory keeps its id, and a message stays a message');
end;
CREATE TRIGGER memories_updated after update on memories begin
  update _memory_index set
    kind = new.kind, private_to = iif(new.private, new.agent, null), valid_from = new.occurred_at,
    valid_until = min(coalesce(new.expires_at, '~'), coalesce(new.superseded_at, '~')),
    project = new.project
  where memory_id = new.id;
  insert into _reindex_memory select new.id
  where (new.kind, new.text, new.tags, new.category)
    is not (old.kind, old.text, old.tags, old.category);
end;
CREATE TRIGGER memories_deleted after delete on memories begin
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
CREATE TRIGGER memory_triples_inserted after insert on memory_triples begin
  insert into _reindex_memory values (new.memory_id);
end;
CREATE TRIGGER memory_triples_updated after update on memory_triples begin
  insert into _reindex_memory select old.memory_id union select new.memory_id;
end;
CREATE TRIGGER memory_triples_deleted after delete on memory_triples begin
  insert into _reindex_memory values (old.memory_id);
end;
CREATE TRIGGER memory_episodes_inserted after insert on memory_episodes begin
  insert into _reindex_memory values (new.memory_id);
end;
CREATE TRIGGER memory_episodes_updated after update of memory_id, mood, decisions, lessons
on memory_episodes begin
  insert into _reindex_memory select old.memory_id union select new.memory_id;
end;
CREATE TRIGGER memory_episodes_deleted after delete on memory_episodes begin
  insert into _reindex_memory values (old.memory_id);
end;
CREATE TRIGGER memory_procedures_inserted after insert on memory_procedures begin
  insert into _reindex_memory values (new.memory_id);
end;
CREATE TRIGGER memory_procedures_updated after update on memory_procedures begin
  insert into _reindex_memory select old.memory_id union select new.memory_id;
end;
CREATE TRIGGER memory_procedures_deleted after delete on memory_procedures begin
  insert into _reindex_memory values (old.memory_id);
end;
CREATE TRIGGER memory_errors_inserted after insert on memory_errors begin
  insert into _reindex_memory values (new.memory_id);
end;
CREATE TRIGGER memory_errors_updated after update of memory_id, error_type, resolution
on memory_errors begin
  insert into _reindex_memory select old.memory_id union select new.memory_id;
end;
CREATE TRIGGER memory_errors_deleted after delete on memory_errors begin
  insert into _reindex_memory values (old.memory_id);
end;
CREATE TRIGGER memory_projects_inserted after insert on memory_projects begin
  insert into _reindex_memory values (new.memory_id);
end;
CREATE TRIGGER memory_projects_updated after update on memory_projects begin
  insert into _reindex_memory select old.memory_id union select new.memory_id;
end;
CREATE TRIGGER memory_projects_deleted after delete on memory_projects begin
  insert into _reindex_memory values (old.memory_id);
end;
CREATE TRIGGER memory_entities_inserted after insert on memory_entities begin
  insert into _reindex_memory values (new.memory_id);
end;
CREATE TRIGGER memory_entities_updated after update on memory_entities begin
  insert into _reindex_memory select old.memory_id union select new.memory_id;
end;
CREATE TRIGGER memory_entities_deleted after delete on memory_entities begin
  insert into _reindex_memory values (old.memory_id);
end;
CREATE TRIGGER memory_messages_updated after update of speaker on memory_messages begin
  update _memory_index set text_key = null where memory_id = new.memory_id;
end;
CREATE VIEW _decay as
select id as memory_id, iif(pinned or kind not in ('fact', 'insight'), null, (
  select days from half_lives where half_lives.category in (memories.category, '*')
  order by half_lives.category = '*' limit 1
)) as half_life_days
from memories;
CREATE VIEW facts as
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
CREATE VIEW episodes as
select id, occurred_at, text, mood, decisions, lessons, period,
  tags, importance, project, source, agent, private, pinned, created_at,
  (select accessed_at from _memory_index where _memory_index.memory_id = id) as last_accessed_at
from memories left join memory_episodes on memory_id = id
where kind = 'episode';
CREATE VIEW procedures as
select id, text as name, steps, gotchas, prerequisites,
  (select count(*) from procedure_runs where memory_id = memories.id) as runs,
  (select round(avg(succeeded), 2) from procedure_runs where memory_id = memories.id)
    as success_rate,
  tags, importance, project, source, agent, private, pinned, created_at,
  (select accessed_at from _memory_index where _memory_index.memory_id = id) as last_accessed_at
from memories left join memory_procedures on memory_id = id
where kind = 'procedure';
CREATE VIEW insights as
select id, text,
  (select json_group_array(linked_id) from _memory_links where memory_id = id) as supported_by,
  category, occurred_at,
  tags, importance, project, source, agent, private, pinned, created_at,
  (select accessed_at from _memory_index where _memory_index.memory_id = id) as last_accessed_at
from memories
where kind = 'insight';
CREATE VIEW errors as
select id, error_type, text, count, occurred_at as first_seen, last_seen,
  iif(resolved_at is null, 'open', 'resolved') as status, resolution,
  tags, importance, project, source, agent, private, pinned, created_at,
  (select accessed_at from _memory_index where _memory_index.memory_id = id) as last_accessed_at
from memories left join memory_errors on memory_id = id
where kind = 'error';
CREATE VIEW projects as
select id, text as name, status, priority, description, blockers,
  tags, importance, project, source, agent, private, pinned, created_at,
  (select accessed_at from _memory_index where _memory_index.memory_id = id) as last_accessed_at
from memories left join memory_projects on memory_id = id
where kind = 'project';
CREATE VIEW entities as
select id, text as name, entity_type, aliases, description,
  tags, importance, project, source, agent, private, pinned, created_at,
  (select accessed_at from _memory_index where _memory_index.memory_id = id) as last_accessed_at
from memories left join memory_entities on memory_id = id
where kind = 'entity';
CREATE VIEW messages as
select id, session, occurred_at, speaker, text,
  tags, importance, project, source, agent, private, pinned, created_at,
  (select accessed_at from _memory_index where _memory_index.memory_id = id) as last_accessed_at
from memories left join memory_messages on memory_id = id
where kind = 'message';
CREATE INDEX contact_emails_by_email on contact_emails (email);
CREATE INDEX contact_phones_by_contact on contact_phones (contact_id);
CREATE INDEX contact_phones_by_digits on contact_phones (digits);
CREATE INDEX contact_tags_by_tag on contact_tags (tag_id);
CREATE INDEX interactions_by_contact on interactions (contact_id, occurred_at);
CREATE INDEX interactions_by_time on interactions (occurred_at);
CREATE INDEX _contact_summaries_coldest
  on _contact_summaries (strength desc, last_at, contact_id, next_at, keep_in_touch_days,
    snoozed_until);
CREATE INDEX _contact_summaries_by_name on _contact_summaries (name_key);
CREATE INDEX _contact_summaries_with_interval on _contact_summaries (keep_in_touch_days)
  where keep_in_touch_days is not null;
CREATE INDEX _contact_summaries_by_last on _contact_summaries (last_at);
CREATE INDEX _contact_summaries_by_next on _contact_summaries (next_at);
CREATE INDEX _contact_summaries_unindexed on _contact_summaries (contact_id)
  where extra_terms is null;
CREATE VIEW _reindex_contact (contact_id) as select null where false;
CREATE VIEW _recount_contact (contact_id, at) as select null, null where false;
CREATE TRIGGER _recount_contact_run instead of insert on _recount_contact begin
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
CREATE TRIGGER contacts_inserted after insert on contacts begin
  delete from _contact_summaries where contact_id = new.id;
  insert into _contact_summaries (contact_id, strength) values (new.id, new.relationship_strength);
  insert into _reindex_contact values (new.id);
  insert into _recount_contact values (new.id, new.created_at);
end;
CREATE TRIGGER contacts_updated after update on contacts begin
  delete from contacts_fts where rowid = old.id;
  update _contact_summaries set contact_id = new.id where contact_id = old.id;
  insert into _reindex_contact values (new.id);
end;
CREATE TRIGGER contacts_deleted after delete on contacts begin
  delete from _contact_summaries where contact_id = old.id;
  delete from contacts_fts where rowid = old.id;
  delete from contact_emails where contact_id = old.id;
  delete from contact_phones where contact_id = old.id;
  delete from contact_tags where contact_id = old.id;
  delete from interactions where contact_id = old.id;
end;
CREATE TRIGGER contact_emails_inserted after insert on contact_emails begin
  insert into _reindex_contact values (new.contact_id);
end;
CREATE TRIGGER contact_emails_updated after update on contact_emails begin
  insert into _reindex_contact select old.contact_id union select new.contact_id;
end;
CREATE TRIGGER contact_emails_deleted after delete on contact_emails begin
  insert into _reindex_contact values (old.contact_id);
end;
CREATE TRIGGER contact_tags_inserted after insert on contact_tags begin
  insert into _reindex_contact values (new.contact_id);
end;
CREATE TRIGGER contact_tags_updated after update on contact_tags begin
  insert into _reindex_contact select old.contact_id union select new.contact_id;
end;
CREATE TRIGGER contact_tags_deleted after delete on contact_tags begin
  insert into _reindex_contact values (old.contact_id);
end;
CREATE TRIGGER tags_renamed after update of name on tags begin
  insert into _reindex_contact select contact_id from contact_tags where tag_id = new.id;
end;
CREATE TRIGGER tags_deleted after delete on tags begin
  delete from contact_tags where tag_id = old.id;
end;
CREATE TRIGGER interactions_inserted after insert on interactions begin
  insert into _recount_contact values (new.contact_id, new.created_at);
end;
CREATE TRIGGER interactions_updated after update of contact_id, occurred_at on interactions begin
  insert into _recount_contact
  values (old.contact_id, strftime('%Y-%m-%dT%H:%M:%SZ', 'now')),
    (new.contact_id, strftime('%Y-%m-%dT%H:%M:%SZ', 'now'));
end;
CREATE TRIGGER interactions_deleted after delete on interactions begin
  insert into _recount_contact values (old.contact_id, strftime('%Y-%m-%dT%H:%M:%SZ', 'now'));
end;
CREATE INDEX tasks_in_line on tasks (priority, created_at, id, not_before_at)
  where status in ('open', 'doing');
CREATE INDEX tasks_in_line_by_type on tasks (type, priority, created_at, id, not_before_at)
  where status in ('open', 'doing') and type is not null;
CREATE INDEX tasks_in_line_by_skill on tasks (skill, priority, created_at, id, not_before_at)
  where status in ('open', 'doing') and skill is not null;
CREATE INDEX tasks_in_line_by_project on tasks (project, priority, created_at, id, not_before_at)
  where status in ('open', 'doing') and project is not null;
CREATE INDEX tasks_failed on tasks (id) where status = 'failed';
CREATE INDEX tasks_cancelled on tasks (id) where status = 'cancelled';
CREATE UNIQUE INDEX tasks_by_dedupe_key on tasks (dedupe_key) where dedupe_key is not null;
CREATE TRIGGER tasks_moved_by_hand after update of status on tasks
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
CREATE INDEX task_dependencies_by_prerequisite on task_dependencies (depends_on_id);
CREATE TRIGGER task_dependencies_inserted after insert on task_dependencies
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
CREATE TRIGGER task_dependencies_updated before update on task_dependencies begin
  select raise(abort, 'delete this dependency, and add the new one');
end;
CREATE VIEW actions as
select id, title, status, priority, skill, type, project, due_at, not_before_at, claimed_by,
  attempts, error, created_at
from tasks;
CREATE INDEX content_items_by_status on content_items (status, uploaded_at);
CREATE TRIGGER content_items_moved after update of status on content_items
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
CREATE INDEX api_calls_by_time on api_calls (occurred_at);
CREATE INDEX api_calls_by_task on api_calls (task_id) where task_id is not null;
CREATE INDEX api_calls_unpriced on api_calls (model) where cost_nanos is null;
CREATE UNIQUE INDEX api_calls_by_call_id on api_calls (call_id, model collate nocase)
  where call_id is not null;
CREATE VIEW _count_call (
  sign, occurred_at, session_type, model, agent,
  input_tokens, output_tokens, cached_tokens, cost_nanos, saved_nanos
) as select null, null, null, null, null, null, null, null, null, null where false;
CREATE TRIGGER _count_call_run instead of insert on _count_call begin
  insert into _cost_days (
    day, session_type, model, agent, calls, unpriced_calls,
    input_tokens, output_tokens, cached_tokens, cost_nanos, saved_nanos
  ) values (
    date(new.occurred_at, (
      select seconds || ' seconds' from _zone_offsets
      where starts_at <= new.occurred_at order by starts_at desc limit 1
    )),
    new.session_type,
    new.model,
    new.agent,
    new.sign,
    new.sign * (new.cost_nanos is null),
    new.sign * new.input_tokens,
    new.sign * new.output_tokens,
    new.sign * new.cached_tokens,
    new.sign * coalesce(new.cost_nanos, 0),
    new.sign * new.saved_nanos
  )
  on conflict (day, session_type, model, agent) do update set
    calls = calls + excluded.calls,
    unpriced_calls = unpriced_calls + excluded.unpriced_calls,
    input_tokens = input_tokens + excluded.input_tokens,
    output_tokens = output_tokens + excluded.output_tokens,
    cached_tokens = cached_tokens + excluded.cached_tokens,
    cost_nanos = cost_nanos + excluded.cost_nanos,
    saved_nanos = saved_nanos + excluded.saved_nanos;
end;
CREATE TRIGGER _cost_days_emptied after update on _cost_days when new.calls = 0 begin
  delete from _cost_days
  where (day, session_type, model, agent) = (new.day, new.session_type, new.model, new.agent);
end;
CREATE TRIGGER api_calls_inserted after insert on api_calls begin
  insert into _count_call values (1, new.occurred_at, new.session_type, new.model, new.agent,
    new.input_tokens, new.output_tokens, new.cached_tokens, new.cost_nanos, new.saved_nanos);
end;
CREATE TRIGGER api_calls_updated after update on api_calls begin
  insert into _count_call values (-1, old.occurred_at, old.session_type, old.model, old.agent,
    old.input_tokens, old.output_tokens, old.cached_tokens, old.cost_nanos, old.saved_nanos);
  insert into _count_call values (1, new.occurred_at, new.session_type, new.model, new.agent,
    new.input_tokens, new.output_tokens, new.cached_tokens, new.cost_nanos, new.saved_nanos);
end;
CREATE TRIGGER api_calls_deleted after delete on api_calls begin
  insert into _count_call values (-1, old.occurred_at, old.session_type, old.model, old.agent,
    old.input_tokens, old.output_tokens, old.cached_tokens, old.cost_nanos, old.saved_nanos);
end;
CREATE TRIGGER _cost_days_rezoned after update on _state when new.key = 'timezone' begin
  delete from _cost_days;
  insert into _count_call
  select 1, occurred_at, session_type, model, agent,
    input_tokens, output_tokens, cached_tokens, cost_nanos, saved_nanos
  from api_calls;
end;
CREATE INDEX imports_by_kind on imports (kind, newest_at) where state != 'undone';
CREATE INDEX _import_notes_by_import on _import_notes (import_id);
CREATE INDEX _journal_by_name on _journal (name);
CREATE INDEX _journal_by_row on _journal (table_name, row_id, name);
CREATE INDEX tasks_by_creation on tasks (created_at, title);
CREATE INDEX _memory_index_private on _memory_index (private_to, memory_id)
  where private_to is not null;
CREATE INDEX _journal_deletions on _journal (table_name) where action = 'delete';
CREATE TRIGGER memories_leave_journal after delete on memories begin
  delete from _journal where row_id = old.id and action != 'insert' and table_name in (
    'memories', 'memory_triples', 'memory_episodes', 'memory_procedures', 'memory_errors',
    'memory_projects', 'memory_entities', 'memory_messages'
  );
end;
CREATE INDEX _revisions_by_row on _revisions (table_name, row_id, field);
CREATE VIEW revisions as
select id, table_name, row_id, field, before, coalesce(agent, 'owner') as agent, created_at
from _revisions where before is not null;
CREATE VIEW _revise (table_name, row_id, field, before, after)
as select null, null, null, null, null where false;
CREATE TRIGGER _revise_run instead of insert on _revise
when new.before is not new.after collate binary begin
  insert into _revisions (table_name, row_id, field, before)
  values (new.table_name, new.row_id, new.field, new.before);
end;
CREATE TRIGGER tasks_revised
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
CREATE TRIGGER tasks_outcome_revised after update of status, result, error on tasks
when 'cancelled' in (old.status, new.status) or coalesce(old.result, old.error) is not null begin
  insert into _revise select 'tasks', old.id, 'status', old.status, new.status
  where 'cancelled' in (old.status, new.status);
  insert into _revise select 'tasks', old.id, 'result', old.result, new.result
  where old.result is not null;
  insert into _revise select 'tasks', old.id, 'error', old.error, new.error
  where old.error is not null;
end;
CREATE TRIGGER task_dependencies_revised after delete on task_dependencies begin
  insert into _revise select 'tasks', id, 'depends_on', old.depends_on_id, null
  from tasks where id = old.task_id;
end;
CREATE TRIGGER content_items_revised after update on content_items begin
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
CREATE TRIGGER contacts_revised after update of snoozed_until on contacts begin
  insert into _revise
  values ('contacts', old.id, 'snoozed_until', old.snoozed_until, new.snoozed_until);
end;
CREATE TRIGGER api_calls_revised after update of cost_nanos on api_calls
when new.cost_nanos < old.cost_nanos begin
  insert into _revise values ('api_calls', old.id, 'cost_nanos', old.cost_nanos, new.cost_nanos);
end;
CREATE TRIGGER tasks_leave_revisions after delete on tasks begin
  delete from _revisions where table_name = 'tasks' and row_id = old.id;
end;
CREATE TRIGGER content_items_leave_revisions after delete on content_items begin
  delete from _revisions where table_name = 'content_items' and row_id = old.id;
end;
CREATE TRIGGER contacts_leave_revisions after delete on contacts begin
  delete from _revisions where table_name = 'contacts' and row_id = old.id;
end;
CREATE TRIGGER api_calls_leave_revisions after delete on api_calls begin
  delete from _revisions where table_name = 'api_calls' and row_id = old.id;
end;
CREATE INDEX _memory_summaries_stale on _memory_summaries (memory_id) where is_stale;
CREATE VIEW _outdate_summary (memory_id) as select null where false;
CREATE TRIGGER _outdate_summary_run instead of insert on _outdate_summary begin
  insert into _memory_summaries (memory_id) values (new.memory_id)
  on conflict (memory_id) do update set is_stale = 1;
end;
CREATE VIEW _summary_links (summary_id, source_id) as
select memory_id, linked_id from _memory_links cross join memory_episodes using (memory_id)
where period is not null;
CREATE VIEW _conversation_links (summary_id, source_id) as
select episode.memory_id, message.memory_id
from memory_messages as message
cross join memory_episodes as episode on episode.session = message.session
where (select agent from memories where id = episode.memory_id)
  is (select agent from memories where id = message.memory_id);
CREATE TRIGGER memories_revised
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
CREATE TRIGGER memory_triples_revised after update on memory_triples begin
  insert into _revise values ('memories', old.memory_id, 'triple', null, nullif(
    (old.subject, old.predicate, old.object) = (new.subject, new.predicate, new.object), 1));
end;
CREATE VIEW _owners_marks (memory_id, field) as
select row_id, field from _revisions
where table_name = 'memories' and coalesce(agent, 'owner') = 'owner'
union all
select memory_id, key from memory_history, json_each(before)
where agent = 'owner' and event != 'withheld';
CREATE VIEW _blank_summary (memory_id, is_erased) as select null, null where false;
CREATE TRIGGER _blank_summary_run instead of insert on _blank_summary begin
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
CREATE VIEW _withdraw_memory (memory_id, private_to) as select null, null where false;
CREATE TRIGGER _withdraw_memory_run instead of insert on _withdraw_memory begin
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
CREATE INDEX memories_by_citation on memories (source) where source glob 'message *: “*';
CREATE INDEX memory_history_by_citation on memory_history (source)
  where source glob 'message *: “*';
CREATE VIEW _merged_memories (memory_id, kept_id) as
select id, superseded_by from memories
where superseded_by is not null and exists (
  select 1 from memory_history where memory_id = superseded_by
    and event = 'merged' and source = 'memory ' || memories.id);
CREATE TRIGGER memories_hidden after update of private, agent on memories
when new.private and (not old.private or new.agent != old.agent) begin
  insert into _withdraw_memory values (new.id, new.agent);
  update memories set private = 1, agent = new.agent where not private and id in (
    with recursive merged (id) as (
      select new.id union select memory_id from merged cross join _merged_memories on kept_id = id
    )
    select id from merged
  );
end;
CREATE TRIGGER memories_shared after update of private on memories
when old.private and not new.private begin
  update memory_history set private_to = old.agent
  where memory_id = new.id and private_to is null and id > coalesce((
    select max(id) from memory_history
    where memory_id = new.id and json_type(before, '$.private') = 'false'), 0);
  insert into _outdate_summary select summary_id from _summary_links where source_id = new.id;
end;
CREATE TRIGGER memories_withdrawn before delete on memories begin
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
CREATE TRIGGER memories_leave_summaries after delete on memories begin
  delete from _memory_summaries where memory_id = old.id;
  delete from _revisions where table_name = 'memories' and row_id = old.id;
end;
CREATE TRIGGER memories_outdate_summaries after update of text, importance, occurred_at on memories
begin
  insert into _outdate_summary
  select summary_id from _summary_links where source_id = new.id
  union select summary_id from _conversation_links where source_id = new.id;
end;
CREATE TRIGGER memory_episodes_outdate_summaries after update of decisions, lessons
on memory_episodes begin
  insert into _outdate_summary select summary_id from _summary_links where source_id = new.memory_id;
end;
CREATE TRIGGER memory_messages_outdate_summaries after delete on memory_messages begin
  insert into _outdate_summary select memory_id from memory_episodes where session = old.session;
end;
CREATE TRIGGER _memory_links_outdate_summaries after insert on _memory_links begin
  insert into _outdate_summary
  select memory_id from memory_episodes where memory_id = new.memory_id and period is not null;
end;
CREATE TRIGGER _memory_summaries_rezoned after update on _state
when new.key = 'timezone' and new.value is not old.value begin
  insert into _outdate_summary select memory_id from memory_episodes where period is not null;
end;
CREATE INDEX _memory_index_by_series on _memory_index (series, valid_until)
  where series is not null;
CREATE INDEX _memory_index_by_value on _memory_index (series, value_key) where series is not null;
CREATE INDEX _tag_keys_by_key on _tag_keys (key);
CREATE TRIGGER tags_inserted after insert on tags begin
  insert into _tag_keys (tag_id) values (new.id) on conflict (tag_id) do update set key = null;
end;
CREATE TRIGGER tags_rekeyed after update of name on tags begin
  update _tag_keys set key = null where tag_id = new.id;
end;
CREATE TRIGGER tags_leave_keys after delete on tags begin
  delete from _tag_keys where tag_id = old.id;
end;
CREATE INDEX audit_log_scratch_writes on audit_log (actor)
  where operation = 'scratch.write' and event = 'applied';
CREATE INDEX _memory_meanings_of_messages on _memory_meanings (seq, slot, substr(vector, 1, 48))
  where slot > 0;
CREATE INDEX _memory_meanings_of_others on _memory_meanings (seq, slot, substr(vector, 1, 48))
  where slot < 0;
CREATE INDEX _memory_meanings_missing on _memory_meanings (slot < 0, memory_id) where vector is null;
CREATE TRIGGER _reindex_memory_meaning instead of insert on _reindex_memory begin
  delete from _memory_meanings where memory_id = new.memory_id;
end;
CREATE TRIGGER memories_leave_meanings after delete on memories begin
  delete from _memory_meanings where memory_id = old.id;
end;
CREATE TRIGGER memories_leave_pairs after update of text, kind on memories
when (new.text, new.kind) is not (old.text, old.kind) begin
  delete from _similar_memories where memory_id = old.id or other_id = old.id;
end;
CREATE TRIGGER interactions_indexed after insert on interactions
when coalesce(new.subject, new.summary) is not null begin
  delete from interactions_fts where rowid = new.id;
  insert into interactions_fts (rowid, subject, summary) values (new.id, new.subject, new.summary);
end;
CREATE TRIGGER interactions_reindexed after update of id, subject, summary on interactions begin
  delete from interactions_fts where rowid in (old.id, new.id);
  insert into interactions_fts (rowid, subject, summary) select new.id, new.subject, new.summary
  where coalesce(new.subject, new.summary) is not null;
end;
CREATE TRIGGER interactions_unindexed after delete on interactions begin
  delete from interactions_fts where rowid = old.id;
end;
CREATE TRIGGER tasks_indexed after insert on tasks begin
  delete from tasks_fts where rowid = new.id;
  insert into tasks_fts (rowid, title, project) values (new.id, new.title, new.project);
end;
CREATE TRIGGER tasks_reindexed after update of id, title, project on tasks begin
  delete from tasks_fts where rowid in (old.id, new.id);
  insert into tasks_fts (rowid, title, project) values (new.id, new.title, new.project);
end;
CREATE TRIGGER tasks_unindexed after delete on tasks begin
  delete from tasks_fts where rowid = old.id;
end;
CREATE INDEX tasks_by_time on tasks (coalesce(finished_at, due_at))
  where coalesce(finished_at, due_at) is not null;
CREATE TRIGGER content_items_indexed after insert on content_items begin
  delete from content_items_fts where rowid = new.id;
  insert into content_items_fts (rowid, title, topic, notes)
  values (new.id, new.title, new.topic, new.notes);
end;
CREATE TRIGGER content_items_reindexed after update of id, title, topic, notes on content_items
begin
  delete from content_items_fts where rowid in (old.id, new.id);
  insert into content_items_fts (rowid, title, topic, notes)
  values (new.id, new.title, new.topic, new.notes);
end;
CREATE TRIGGER content_items_unindexed after delete on content_items begin
  delete from content_items_fts where rowid = old.id;
end;
CREATE INDEX memories_pinned on memories (id) where pinned;
CREATE TRIGGER contacts_unmerged after insert on contacts
when exists (select 1 from _merged_contacts where merged_id = new.id) begin
  delete from _merged_contacts where merged_id = new.id;
  delete from _journal where name = 'merge ' || new.id;
end;
CREATE TRIGGER contacts_inserted_dead after insert on contacts
when new.died_on != '' and not new.deceased begin
  update contacts set deceased = 1 where id = new.id;
end;
CREATE TRIGGER contacts_died after update of died_on on contacts
when new.died_on != '' and new.died_on is not old.died_on and not new.deceased begin
  update contacts set deceased = 1 where id = new.id;
end;
CREATE TRIGGER _reindex_contact_run instead of insert on _reindex_contact begin
  update _contact_summaries set
    (strength, keep_in_touch_days, snoozed_until) = (
      select relationship_strength, keep_in_touch_days,
        iif(deceased, '~', coalesce(snoozed_until, ''))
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
  select id,
    name || coalesce(', ' || nickname, '') || iif(instr(extra, 'name of contact '), coalesce((
      select ', ' || group_concat(value, ', ') from json_each(extra)
      where key glob 'name of contact [0-9]*'
    ), ''), ''),
    emails, printf('%s %s', company, title), printf('%s %s', location, address),
    iif(instr(extra, ' of contact '), printf('%s %s', notes, (
      select group_concat(value, ' ') from json_each(extra) where key glob '* of contact [0-9]*'
    )), notes),
    tags
  from contacts join _contact_summaries on contact_id = id
  where id = new.contact_id;
end;
CREATE INDEX tasks_by_previous on tasks (previous_id) where previous_id is not null;
CREATE INDEX tasks_by_reminder on tasks (status, remind_at) where remind_at is not null;
CREATE INDEX tasks_by_due_time on tasks (due_at)
  where status in ('open', 'doing') and due_at is not null;
CREATE INDEX tasks_doing on tasks (id) where status = 'doing';
CREATE INDEX tasks_to_repeat on tasks (id)
  where status in ('done', 'failed') and repeat is not null and repeated_at is null;
CREATE TRIGGER tasks_schedule_revised after update of remind_at, repeat on tasks begin
  insert into _revise values
    ('tasks', old.id, 'remind_at', old.remind_at, new.remind_at),
    ('tasks', old.id, 'repeat', old.repeat, new.repeat);
end;
CREATE INDEX task_contacts_by_contact on task_contacts (contact_id);
CREATE TRIGGER task_contacts_revised after delete on task_contacts
when exists (select 1 from contacts where id = old.contact_id) begin
  insert into _revise select 'tasks', id, 'contacts', old.contact_id, null
  from tasks where id = old.task_id;
end;
CREATE TRIGGER task_contacts_merged after insert on _merged_contacts begin
  update task_contacts set contact_id = new.contact_id
  where contact_id = new.merged_id
    and task_id not in (select task_id from task_contacts where contact_id = new.contact_id);
end;
CREATE INDEX _task_line_in_order on _task_line (state, priority, created_at);
CREATE INDEX _task_line_by_type on _task_line (type, priority, created_at)
  where state = 'next' and type is not null;
CREATE INDEX _task_line_by_skill on _task_line (skill, priority, created_at)
  where state = 'next' and skill is not null;
CREATE INDEX _task_line_by_project on _task_line (project, priority, created_at)
  where state = 'next' and project is not null;
CREATE INDEX _task_line_overdue on _task_line (priority, created_at) where is_overdue;
CREATE INDEX _task_line_by_ready_time on _task_line (is_deferred, ready_at)
  where ready_at is not null;
CREATE INDEX _task_line_by_due_time on _task_line (is_overdue, due_at) where due_at is not null;
CREATE TRIGGER _task_line_inserted after insert on _task_line begin
  update _task_counts set total = total + 1
  where state = new.state or (state = 'overdue' and new.is_overdue);
end;
CREATE TRIGGER _task_line_deleted after delete on _task_line begin
  update _task_counts set total = total - 1
  where state = old.state or (state = 'overdue' and old.is_overdue);
end;
CREATE TRIGGER _task_line_updated after update on _task_line
when (new.state, new.is_overdue) != (old.state, old.is_overdue) begin
  update _task_counts set total = total + (state = new.state) - (state = old.state)
    + (state = 'overdue') * (new.is_overdue - old.is_overdue);
end;
CREATE VIEW _place_task (id) as select null where false;
CREATE TRIGGER _place_task_run instead of insert on _place_task begin
  delete from _task_line where id = new.id;
  insert into _task_line
  select id, iif(status = 'failed', 2, coalesce((
      select max(iif(awaited.status in ('failed', 'cancelled') or hold = 2, 2, 1))
      from task_dependencies cross join tasks as awaited on awaited.id = depends_on_id
      left join _task_line on _task_line.id = depends_on_id
      where task_id = tasks.id and awaited.status != 'done'
    ), 0)),
    priority, created_at, type, skill, project,
    nullif(max(coalesce(not_before_at, ''), coalesce(remind_at, '')), ''),
    iif(status = 'open', due_at, null),
    max(coalesce(not_before_at, ''), coalesce(remind_at, '')) > created_at,
    status = 'open' and coalesce(due_at < created_at, false)
  from tasks where id = new.id and status in ('open', 'failed');
end;
CREATE VIEW _hold_tasks (id, is_deep) as select null, null where false;
CREATE TRIGGER _hold_tasks_run instead of insert on _hold_tasks
when exists (select 1 from task_dependencies where depends_on_id = new.id) begin
  update _task_line set hold = found.hold from (
    with recursive behind (id, goes_on) as (
      select new.id, true
      union
      select task_id, new.is_deep from behind
      cross join task_dependencies on depends_on_id = behind.id
      cross join tasks on tasks.id = task_id
      where goes_on and status = 'open'
    ),
    affected (id) as (select id from behind where id != new.id),
    stuck (id) as (
      select affected.id from affected
      cross join task_dependencies on task_id = affected.id
      cross join tasks on tasks.id = depends_on_id
      left join _task_line as line on line.id = depends_on_id
      where status in ('failed', 'cancelled') or (line.hold = 2 and depends_on_id not in affected)
      union
      select task_id from stuck cross join task_dependencies on depends_on_id = stuck.id
      where +task_id in affected
    )
    select id, iif(id in stuck, 2, exists (
      select 1 from task_dependencies cross join tasks on tasks.id = depends_on_id
      where task_id = affected.id and status != 'done'
    )) as hold
    from affected
  ) as found
  where _task_line.id = found.id and _task_line.hold != found.hold;
end;
CREATE TRIGGER tasks_placed after insert on tasks begin
  insert into _place_task values (new.id);
  insert into _hold_tasks values (new.id, true);
end;
CREATE TRIGGER tasks_unplaced after delete on tasks begin
  delete from _task_line where id = old.id;
  insert into _hold_tasks values (old.id, true);
end;
CREATE TRIGGER tasks_renumbered after update of id on tasks when new.id != old.id begin
  insert into _place_task values (old.id), (new.id);
  insert into _hold_tasks values (old.id, true), (new.id, true);
end;
CREATE TRIGGER tasks_placed_again
after update of status, priority, created_at, type, skill, project, due_at, not_before_at, remind_at
on tasks begin
  insert into _place_task values (new.id);
  insert into _hold_tasks select new.id, is_deep from (
    select old.status in ('failed', 'cancelled') or new.status in ('failed', 'cancelled') or exists (
      select 1 from task_dependencies cross join tasks on tasks.id = depends_on_id
      where task_id = new.id and status != 'done'
    ) as is_deep
  )
  where new.status != old.status and (is_deep or 'done' in (old.status, new.status));
end;
CREATE TRIGGER task_dependencies_holding after insert on task_dependencies begin
  insert into _place_task values (new.task_id);
  insert into _hold_tasks select id, true from _task_line where id = new.task_id and hold = 2;
end;
CREATE TRIGGER task_dependencies_releasing after delete on task_dependencies begin
  insert into _place_task values (old.task_id);
  insert into _hold_tasks values (old.task_id, true);
end;
CREATE INDEX contacts_by_birthday on contacts (substr(birthday, -5)) where birthday is not null;
CREATE INDEX contact_emails_by_gmail_name on contact_emails (
  replace(lower(substr(email, 1, instr(email, '@') - 1)), '.', '')
) where lower(substr(email, instr(email, '@') + 1)) in ('gmail.com', 'googlemail.com');
CREATE INDEX memory_lines_by_memory on memory_lines (memory_id);
CREATE INDEX memory_lines_by_file on memory_lines (file) where removed_at is null;
CREATE INDEX memory_lines_removed on memory_lines (key, removed_at) where removed_at is not null;
CREATE TRIGGER memories_leave_lines after delete on memories begin
  delete from _journal where table_name = 'memory_lines' and action != 'insert'
    and row_id in (select id from memory_lines where memory_id = old.id);
  delete from memory_lines where memory_id = old.id;
end;
CREATE TRIGGER memories_ended_outdate_summaries after update of superseded_at on memories
when new.kind = 'episode' begin
  insert into _outdate_summary select summary_id from _summary_links where source_id = new.id;
end;
CREATE INDEX task_lines_by_task on task_lines (task_id);
CREATE INDEX task_lines_by_file on task_lines (file) where removed_at is null;
CREATE INDEX task_lines_removed on task_lines (key, removed_at) where removed_at is not null;
CREATE TRIGGER tasks_leave_lines after delete on tasks begin
  update task_lines set task_id = null where task_id = old.id;
end;
CREATE INDEX events_by_time on events (starts_at);
CREATE INDEX events_by_day on events (day) where day is not null;
CREATE INDEX events_by_calendar on events (calendar, starts_at);
CREATE INDEX contacts_by_name on contacts (name collate nocase) where created_at != '';
CREATE INDEX contacts_by_place on contacts (location, address);
CREATE INDEX _merged_contacts_by_contact on _merged_contacts (contact_id);
CREATE INDEX _contact_suggestions_by_other on _contact_suggestions (other_id);
CREATE TRIGGER _review_decisions_deleted after delete on _review_decisions begin
  delete from _journal where name = 'review ' || old.id;
end;
CREATE TRIGGER memories_leave_decisions after delete on memories begin
  delete from _review_decisions where old.id in (memory_id, other_id);
end;
commit;
