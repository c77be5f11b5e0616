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
) strict;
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
) strict;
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
) strict;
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
) strict;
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
) strict;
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
) strict;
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
) strict;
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
) strict, without rowid;
CREATE TABLE _export_rows (
  key blob primary key,
  import_id integer not null,
  row_id integer not null
) strict, without rowid;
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
) strict;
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
insert into "schema_migrations" ("version", "name", "applied_at") values
(1, '0001_core', '2026-12-25T11:57:50Z'),
(2, '0002_memory', '2026-12-25T11:57:50Z'),
(3, '0003_crm', '2026-12-25T11:57:50Z'),
(4, '0004_tasks', '2026-12-25T11:57:50Z'),
(5, '0005_content', '2026-12-25T11:57:50Z'),
(6, '0006_costs', '2026-12-25T11:57:50Z'),
(7, '0007_findings', '2026-12-25T11:57:50Z'),
(8, '0008_imports', '2026-12-25T11:57:50Z'),
(9, '0009_upkeep', '2026-12-25T11:57:50Z'),
(10, '0010_reflection', '2026-12-25T11:57:50Z'),
(11, '0011_shares', '2026-12-25T11:57:50Z');
insert into "_state" ("key", "value") values
('backed_up_at', NULL),
('cold_checked_on', NULL),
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
insert into "agents" ("name", "scopes", "created_at") values
('main', '["*:write"]', '2026-12-25T11:57:50Z'),
('second', '["*:write"]', '2026-12-25T11:57:53Z'),
('remote', '["*:write"]', '2026-12-25T11:57:53Z');
insert into "policies" ("agent", "operation", "decision") values
('main', 'memory.forget', 'deny');
insert into "proposals" ("number", "id", "state", "agent", "operation", "reason", "revision", "created_at", "expires_at", "decided_by", "decided_at", "note", "request_hash", "effect", "result", "fingerprint", "mentions", "args") values
(1, 'p5560cd234b83', 'applied', 'main', 'scratch.write', 'Leads from the trade fair.', 1, '2026-12-25T11:57:53Z', '2027-01-01T11:57:53Z', 'owner', '2026-12-25T11:57:53Z', NULL, '1fea6ad906802981d33be4d89ab54ee668f6ed0e56c9d8d90e997074007bb6c1', '{"summary": "Creates the table leads; adds 40 rows to leads", "steps": [{"action": "create", "table": "leads", "summary": "Creates the table leads", "rows": 0, "cascade": false, "columns": ["id integer", "name text", "city text", "score integer", "status text default ''new''"], "sample": []}, {"action": "insert", "table": "leads", "summary": "Adds 40 rows to leads", "rows": 40, "cascade": false, "columns": [], "sample": [{"label": "Alder Bakery", "before": null, "after": {"id": 1, "name": "Alder Bakery", "city": "Leeds", "score": 51, "status": "new"}}, {"label": "Alder Books", "before": null, "after": {"id": 2, "name": "Alder Books", "city": "Cardiff", "score": 82, "status": "new"}}, {"label": "Alder Cycles", "before": null, "after": {"id": 3, "name": "Alder Cycles", "city": "Leeds", "score": 19, "status": "new"}}, {"label": "Alder Dental", "before": null, "after": {"id": 4, "name": "Alder Dental", "city": "Leeds", "score": 34, "status": "new"}}, {"label": "Alder Studio", "before": null, "after": {"id": 5, "name": "Alder Studio", "city": "York", "score": 67, "status": "new"}}, {"label": "Harbour Bakery", "before": null, "after": {"id": 6, "name": "Harbour Bakery", "city": "York", "score": 8, "status": "new"}}, {"label": "Harbour Books", "before": null, "after": {"id": 7, "name": "Harbour Books", "city": "Cardiff", "score": 5, "status": "new"}}, {"label": "Harbour Cycles", "before": null, "after": {"id": 8, "name": "Harbour Cycles", "city": "York", "score": 92, "status": "new"}}, {"label": "Harbour Dental", "before": null, "after": {"id": 9, "name": "Harbour Dental", "city": "York", "score": 56, "status": "new"}}, {"label": "Harbour Studio", "before": null, "after": {"id": 10, "name": "Harbour Studio", "city": "Leeds", "score": 98, "status": "new"}}, {"label": "Juniper Bakery", "before": null, "after": {"id": 11, "name": "Juniper Bakery", "city": "Cardiff", "score": 58, "status": "new"}}, {"label": "Juniper Books", "before": null, "after": {"id": 12, "name": "Juniper Books", "city": "Leeds", "score": 53, "status": "new"}}, {"label": "Juniper Cycles", "before": null, "after": {"id": 13, "name": "Juniper Cycles", "city": "Leeds", "score": 20, "status": "new"}}, {"label": "Juniper Dental", "before": null, "after": {"id": 14, "name": "Juniper Dental", "city": "Leeds", "score": 5, "status": "new"}}, {"label": "Juniper Studio", "before": null, "after": {"id": 15, "name": "Juniper Studio", "city": "Leeds", "score": 48, "status": "new"}}, {"label": "Kestrel Bakery", "before": null, "after": {"id": 16, "name": "Kestrel Bakery", "city": "York", "score": 20, "status": "new"}}, {"label": "Kestrel Books", "before": null, "after": {"id": 17, "name": "Kestrel Books", "city": "Cardiff", "score": 96, "status": "new"}}, {"label": "Kestrel Cycles", "before": null, "after": {"id": 18, "name": "Kestrel Cycles", "city": "Bristol", "score": 99, "status": "new"}}, {"label": "Kestrel Dental", "before": null, "after": {"id": 19, "name": "Kestrel Dental", "city": "Leeds", "score": 37, "status": "new"}}, {"label": "Kestrel Studio", "before": null, "after": {"id": 20, "name": "Kestrel Studio", "city": "Leeds", "score": 13, "status": "new"}}, {"label": "Meadow Bakery", "before": null, "after": {"id": 21, "name": "Meadow Bakery", "city": "York", "score": 54, "status": "new"}}, {"label": "Meadow Books", "before": null, "after": {"id": 22, "name": "Meadow Books", "city": "Bristol", "score": 51, "status": "new"}}, {"label": "Meadow Cycles", "before": null, "after": {"id": 23, "name": "Meadow Cycles", "city": "York", "score": 40, "status": "new"}}, {"label": "Meadow Dental", "before": null, "after": {"id": 24, "name": "Meadow Dental", "city": "Bristol", "score": 40, "status": "new"}}, {"label": "Meadow Studio", "before": null, "after": {"id": 25, "name": "Meadow Studio", "city": "Bristol", "score": 11, "status": "new"}}, {"label": "Orchard Bakery", "before": null, "after": {"id": 26, "name": "Orchard Bakery", "city": "Leeds", "score": 86, "status": "new"}}, {"label": "Orchard Books", "before": null, "after": {"id": 27, "name": "Orchard Books", "city": "Cardiff", "score": 36, "status": "new"}}, {"label": "Orchard Cycles", "before": null, "after": {"id": 28, "name": "Orchard Cycles", "city": "Leeds", "score": 60, "status": "new"}}, {"label": "Orchard Dental", "before": null, "after": {"id": 29, "name": "Orchard Dental", "city": "Leeds", "score": 29, "status": "new"}}, {"label": "Orchard Studio", "before": null, "after": {"id": 30, "name": "Orchard Studio", "city": "Leeds", "score": 59, "status": "new"}}, {"label": "Rook Bakery", "before": null, "after": {"id": 31, "name": "Rook Bakery", "city": "Bristol", "score": 85, "status": "new"}}, {"label": "Rook Books", "before": null, "after": {"id": 32, "name": "Rook Books", "city": "York", "score": 75, "status": "new"}}, {"label": "Rook Cycles", "before": null, "after": {"id": 33, "name": "Rook Cycles", "city": "Cardiff", "score": 97, "status": "new"}}, {"label": "Rook Dental", "before": null, "after": {"id": 34, "name": "Rook Dental", "city": "Bristol", "score": 11, "status": "new"}}, {"label": "Rook Studio", "before": null, "after": {"id": 35, "name": "Rook Studio", "city": "York", "score": 62, "status": "new"}}, {"label": "Wren Bakery", "before": null, "after": {"id": 36, "name": "Wren Bakery", "city": "Cardiff", "score": 87, "status": "new"}}, {"label": "Wren Books", "before": null, "after": {"id": 37, "name": "Wren Books", "city": "Leeds", "score": 67, "status": "new"}}, {"label": "Wren Cycles", "before": null, "after": {"id": 38, "name": "Wren Cycles", "city": "Bristol", "score": 75, "status": "new"}}, {"label": "Wren Dental", "before": null, "after": {"id": 39, "name": "Wren Dental", "city": "Cardiff", "score": 26, "status": "new"}}, {"label": "Wren Studio", "before": null, "after": {"id": 40, "name": "Wren Studio", "city": "York", "score": 58, "status": "new"}}]}], "warnings": [], "destructive": false}', NULL, NULL, '[]', '{"reason": "Leads from the trade fair.", "statements": [{"sql": "create table leads (id integer primary key, name text not null, city text, score integer, status text default ''new'')"}, {"sql": "insert into leads (name, city, score) select json_extract(value, ''$.name''), json_extract(value, ''$.city''), json_extract(value, ''$.score'') from json_each(:leads)", "params": {"leads": [{"name": "Alder Bakery", "city": "Leeds", "score": 51}, {"name": "Alder Books", "city": "Cardiff", "score": 82}, {"name": "Alder Cycles", "city": "Leeds", "score": 19}, {"name": "Alder Dental", "city": "Leeds", "score": 34}, {"name": "Alder Studio", "city": "York", "score": 67}, {"name": "Harbour Bakery", "city": "York", "score": 8}, {"name": "Harbour Books", "city": "Cardiff", "score": 5}, {"name": "Harbour Cycles", "city": "York", "score": 92}, {"name": "Harbour Dental", "city": "York", "score": 56}, {"name": "Harbour Studio", "city": "Leeds", "score": 98}, {"name": "Juniper Bakery", "city": "Cardiff", "score": 58}, {"name": "Juniper Books", "city": "Leeds", "score": 53}, {"name": "Juniper Cycles", "city": "Leeds", "score": 20}, {"name": "Juniper Dental", "city": "Leeds", "score": 5}, {"name": "Juniper Studio", "city": "Leeds", "score": 48}, {"name": "Kestrel Bakery", "city": "York", "score": 20}, {"name": "Kestrel Books", "city": "Cardiff", "score": 96}, {"name": "Kestrel Cycles", "city": "Bristol", "score": 99}, {"name": "Kestrel Dental", "city": "Leeds", "score": 37}, {"name": "Kestrel Studio", "city": "Leeds", "score": 13}, {"name": "Meadow Bakery", "city": "York", "score": 54}, {"name": "Meadow Books", "city": "Bristol", "score": 51}, {"name": "Meadow Cycles", "city": "York", "score": 40}, {"name": "Meadow Dental", "city": "Bristol", "score": 40}, {"name": "Meadow Studio", "city": "Bristol", "score": 11}, {"name": "Orchard Bakery", "city": "Leeds", "score": 86}, {"name": "Orchard Books", "city": "Cardiff", "score": 36}, {"name": "Orchard Cycles", "city": "Leeds", "score": 60}, {"name": "Orchard Dental", "city": "Leeds", "score": 29}, {"name": "Orchard Studio", "city": "Leeds", "score": 59}, {"name": "Rook Bakery", "city": "Bristol", "score": 85}, {"name": "Rook Books", "city": "York", "score": 75}, {"name": "Rook Cycles", "city": "Cardiff", "score": 97}, {"name": "Rook Dental", "city": "Bristol", "score": 11}, {"name": "Rook Studio", "city": "York", "score": 62}, {"name": "Wren Bakery", "city": "Cardiff", "score": 87}, {"name": "Wren Books", "city": "Leeds", "score": 67}, {"name": "Wren Cycles", "city": "Bristol", "score": 75}, {"name": "Wren Dental", "city": "Cardiff", "score": 26}, {"name": "Wren Studio", "city": "York", "score": 58}]}}]}'),
(2, 'pe98798a58ccf', 'pending', 'main', 'scratch.write', 'These scored well enough to write to.', 1, '2026-12-25T11:57:53Z', '2027-01-01T11:57:53Z', NULL, NULL, NULL, '3d3fd60a88a374a952e64102c14e7c5e6a764dc862f5bc3247d683682637bf91', '{"summary": "Changes 35 of 40 rows in leads", "steps": [{"action": "update", "table": "leads", "summary": "Changes 35 of 40 rows in leads", "rows": 35, "cascade": false, "columns": [], "sample": [{"label": "Alder Bakery (id 1)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Alder Books (id 2)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Alder Cycles (id 3)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Alder Dental (id 4)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Alder Studio (id 5)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Harbour Cycles (id 8)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Harbour Dental (id 9)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Harbour Studio (id 10)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Juniper Bakery (id 11)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Juniper Books (id 12)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Juniper Cycles (id 13)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Juniper Studio (id 15)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Kestrel Bakery (id 16)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Kestrel Books (id 17)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Kestrel Cycles (id 18)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Kestrel Dental (id 19)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Kestrel Studio (id 20)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Meadow Bakery (id 21)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Meadow Books (id 22)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Meadow Cycles (id 23)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Meadow Dental (id 24)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Orchard Bakery (id 26)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Orchard Books (id 27)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Orchard Cycles (id 28)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Orchard Dental (id 29)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Orchard Studio (id 30)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Rook Bakery (id 31)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Rook Books (id 32)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Rook Cycles (id 33)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Rook Studio (id 35)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Wren Bakery (id 36)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Wren Books (id 37)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Wren Cycles (id 38)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Wren Dental (id 39)", "before": {"status": "new"}, "after": {"status": "qualified"}}, {"label": "Wren Studio (id 40)", "before": {"status": "new"}, "after": {"status": "qualified"}}]}], "warnings": [], "destructive": false}', NULL, '{"2 update leads/before/id": {"": "8f855639729abff98ed6241f"}, "2 update leads/before/name": {"": "45e94d263172180271b313c8"}, "2 update leads/before/city": {"": "0cf5cefe216a14cbb6ee2451"}, "2 update leads/before/score": {"": "e73f5c860f3c1f60e125fe00"}, "2 update leads/before/status": {"": "3c79064a90e3edaaf437ed10"}, "2 update leads/after/id": {"": "8f855639729abff98ed6241f"}, "2 update leads/after/name": {"": "45e94d263172180271b313c8"}, "2 update leads/after/city": {"": "0cf5cefe216a14cbb6ee2451"}, "2 update leads/after/score": {"": "e73f5c860f3c1f60e125fe00"}, "2 update leads/after/status": {"": "3f87a2fdc5e506a84c5ac6a8"}, "2 update leads": {"": "2d9383f29e328b59f89263d4"}}', '[]', '{"reason": "These scored well enough to write to.", "statements": [{"sql": "update leads set status = ''qualified'' where score >= :least", "params": {"least": 12}}]}'),
(3, 'pa6028b1413ee', 'pending', 'main', 'scratch.write', 'I need somewhere to keep phone numbers.', 1, '2026-12-25T11:57:53Z', '2027-01-01T11:57:53Z', NULL, NULL, NULL, '8b0f54f7299645c1e2cef855b1215302074e6c71b73d3ef258092132770f3ba1', '{"summary": "Creates the table sales_leads_v2", "steps": [{"action": "create", "table": "sales_leads_v2", "summary": "Creates the table sales_leads_v2", "rows": 0, "cascade": false, "columns": ["id integer", "name text", "city text", "phone text"], "sample": []}], "warnings": ["The new table sales_leads_v2 resembles the table leads (a similar name). Adding a column or rows to leads may be better."], "destructive": false}', NULL, '{"1 create sales_leads_v2": {"": "6006c459f4f21a5d15a21625"}}', '[]', '{"reason": "I need somewhere to keep phone numbers.", "statements": [{"sql": "create table sales_leads_v2 (id integer primary key, name text, city text, phone text)"}]}'),
(4, 'pc3f1ed39149f', 'pending', 'main', 'crm.delete_contact', 'Her address now bounces.', 1, '2026-12-25T11:57:53Z', '2027-01-01T11:57:53Z', NULL, NULL, NULL, '1800c0d121b866bff8164bb5a6e7d41888892c3875b30395a38da92c49a69bfb', '{"summary": "Deletes 1 of 12 rows in contacts; cascades to 4 more rows", "steps": [{"action": "delete", "table": "contacts", "summary": "Deletes 1 of 12 rows in contacts", "rows": 1, "cascade": false, "columns": [], "sample": [{"label": "Hana Svoboda (id 12)", "before": {"id": 12, "name": "Hana Svoboda", "company": "Brno Makerspace", "title": null, "location": "Brno", "address": null, "birthday": null, "keep_in_touch_days": null, "snoozed_until": null, "relationship_strength": 3, "notes": null, "extra": "{}", "uid": "agentmem-b6158bebb45594b2758558c9", "agent": "main", "created_at": "2026-12-25T11:57:51Z", "updated_at": "2026-12-25T11:57:51Z"}, "after": null}]}, {"action": "delete", "table": "contact_emails", "summary": "Deletes 1 of 12 rows in contact_emails", "rows": 1, "cascade": true, "columns": [], "sample": [{"label": "hana@example.com (id 12)", "before": {"id": 12, "contact_id": 12, "email": "hana@example.com"}, "after": null}]}, {"action": "delete", "table": "contact_tags", "summary": "Deletes 1 of 15 rows in contact_tags", "rows": 1, "cascade": true, "columns": [], "sample": [{"label": "id 15", "before": {"id": 15, "contact_id": 12, "tag_id": 9}, "after": null}]}, {"action": "delete", "table": "interactions", "summary": "Deletes 2 of 68 rows in interactions", "rows": 2, "cascade": true, "columns": [], "sample": [{"label": "Quick question (id 66)", "before": {"id": 66, "contact_id": 12, "type": "message", "occurred_at": "2026-05-29T09:57:50Z", "subject": "Quick question", "summary": "Asked about pricing for small teams.", "agent": "main", "created_at": "2026-12-25T11:57:51Z"}, "after": null}, {"label": "Coffee (id 67)", "before": {"id": 67, "contact_id": 12, "type": "meeting", "occurred_at": "2026-03-07T07:57:50Z", "subject": "Coffee", "summary": "Agreed to speak again after the next release.", "agent": "main", "created_at": "2026-12-25T11:57:51Z"}, "after": null}]}], "warnings": ["Deletes 1 row in contacts, 1 row in contact_emails, 1 row in contact_tags, 2 rows in interactions."], "destructive": true}', NULL, '{"1 delete contacts/before/id": {"": "64966aaf350c294799c55038"}, "1 delete contacts/before/name": {"": "bbc6a5f0c9a1f6235d17b5ed"}, "1 delete contacts/before/company": {"": "e355beddf8b09ad60796c5c6"}, "1 delete contacts/before/title": {"": "c829c11ebf87b6d05b7c1ac6"}, "1 delete contacts/before/location": {"": "1d3d162c8cacde20b90de8a5"}, "1 delete contacts/before/address": {"": "c829c11ebf87b6d05b7c1ac6"}, "1 delete contacts/before/birthday": {"": "c829c11ebf87b6d05b7c1ac6"}, "1 delete contacts/before/keep_in_touch_days": {"": "c829c11ebf87b6d05b7c1ac6"}, "1 delete contacts/before/snoozed_until": {"": "c829c11ebf87b6d05b7c1ac6"}, "1 delete contacts/before/relationship_strength": {"": "2b64a2ec66009ca439f1246b"}, "1 delete contacts/before/notes": {"": "c829c11ebf87b6d05b7c1ac6"}, "1 delete contacts/before/extra": {"": "8182e7e4d74d34ac55465fb3"}, "1 delete contacts/before/uid": {"": "5a989eea3f348d19836f8c83"}, "1 delete contacts/before/agent": {"": "7fa7bfad1bbbe09e839b60f7"}, "1 delete contacts/before/created_at": {"": "97d455b9794e4c085c514b23"}, "1 delete contacts/before/updated_at": {"": "97d455b9794e4c085c514b23"}, "1 delete contacts": {"": "902a7e1237f375f9588bac15"}, "4 delete contact_emails/before/id": {"": "64966aaf350c294799c55038"}, "4 delete contact_emails/before/contact_id": {"": "64966aaf350c294799c55038"}, "4 delete contact_emails/before/email": {"": "44555438ada45fc09fee4404"}, "4 delete contact_emails": {"": "902a7e1237f375f9588bac15"}, "7 delete contact_tags/before/id": {"": "a9ac8de117b6d568b2428725"}, "7 delete contact_tags/before/contact_id": {"": "64966aaf350c294799c55038"}, "7 delete contact_tags/before/tag_id": {"": "d9524aac73e8451f35bd99b8"}, "7 delete contact_tags": {"": "902a7e1237f375f9588bac15"}, "10 delete interactions/before/id": {"": "0c05adb457719a7688aa2a68"}, "10 delete interactions/before/contact_id": {"": "fc18492f41eeedb3a91f812a"}, "10 delete interactions/before/type": {"": "2309c468bb50a1672e32faec"}, "10 delete interactions/before/occurred_at": {"": "8974973b70c80c01394a2b16"}, "10 delete interactions/before/subject": {"": "d32d3113eba64ff067695b66"}, "10 delete interactions/before/summary": {"": "8a0111b96de104f19ce99d8c"}, "10 delete interactions/before/agent": {"": "c448cc590276ac802a0cd88d"}, "10 delete interactions/before/created_at": {"": "cf3952a15544d9a54760fa7e"}, "10 delete interactions": {"": "dd408cdd10937e0a880c389d"}}', '["contacts:12"]', '{"contact": "12", "reason": "Her address now bounces."}');
insert into "audit_log" ("id", "occurred_at", "actor", "operation", "event", "proposal_id", "details") values
(1, '2026-12-25T11:57:50Z', 'main', 'agents.add', 'done', NULL, '{"agents": ["main"]}'),
(2, '2026-12-25T11:57:51Z', 'main', 'crm.add_contact', 'done', NULL, '{"contacts": [1]}'),
(3, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [1]}'),
(4, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [2]}'),
(5, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [3]}'),
(6, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [4]}'),
(7, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [5]}'),
(8, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [6]}'),
(9, '2026-12-25T11:57:51Z', 'main', 'crm.add_contact', 'done', NULL, '{"contacts": [2]}'),
(10, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [7]}'),
(11, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [8]}'),
(12, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [9]}'),
(13, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [10]}'),
(14, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [11]}'),
(15, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [12]}'),
(16, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [13]}'),
(17, '2026-12-25T11:57:51Z', 'main', 'crm.add_contact', 'done', NULL, '{"contacts": [3]}'),
(18, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [14]}'),
(19, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [15]}'),
(20, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [16]}'),
(21, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [17]}'),
(22, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [18]}'),
(23, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [19]}'),
(24, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [20]}'),
(25, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [21]}'),
(26, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [22]}'),
(27, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [23]}'),
(28, '2026-12-25T11:57:51Z', 'main', 'crm.add_contact', 'done', NULL, '{"contacts": [4]}'),
(29, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [24]}'),
(30, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [25]}'),
(31, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [26]}'),
(32, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [27]}'),
(33, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [28]}'),
(34, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [29]}'),
(35, '2026-12-25T11:57:51Z', 'main', 'crm.add_contact', 'done', NULL, '{"contacts": [5]}'),
(36, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [30]}'),
(37, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [31]}'),
(38, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [32]}'),
(39, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [33]}'),
(40, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [34]}'),
(41, '2026-12-25T11:57:51Z', 'main', 'crm.add_contact', 'done', NULL, '{"contacts": [6]}'),
(42, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [35]}'),
(43, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [36]}'),
(44, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [37]}'),
(45, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [38]}'),
(46, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [39]}'),
(47, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [40]}'),
(48, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [41]}'),
(49, '2026-12-25T11:57:51Z', 'main', 'crm.add_contact', 'done', NULL, '{"contacts": [7]}'),
(50, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [42]}'),
(51, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [43]}'),
(52, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [44]}'),
(53, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [45]}'),
(54, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [46]}'),
(55, '2026-12-25T11:57:51Z', 'main', 'crm.add_contact', 'done', NULL, '{"contacts": [8]}'),
(56, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [47]}'),
(57, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [48]}'),
(58, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [49]}'),
(59, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [50]}'),
(60, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [51]}'),
(61, '2026-12-25T11:57:51Z', 'main', 'crm.add_contact', 'done', NULL, '{"contacts": [9]}'),
(62, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [52]}'),
(63, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [53]}'),
(64, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [54]}'),
(65, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [55]}'),
(66, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [56]}'),
(67, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [57]}'),
(68, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [58]}'),
(69, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [59]}'),
(70, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [60]}'),
(71, '2026-12-25T11:57:51Z', 'main', 'crm.add_contact', 'done', NULL, '{"contacts": [10]}'),
(72, '2026-12-25T11:57:51Z', 'main', 'crm.add_contact', 'done', NULL, '{"contacts": [11]}'),
(73, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [61]}'),
(74, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [62]}'),
(75, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [63]}'),
(76, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [64]}'),
(77, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [65]}'),
(78, '2026-12-25T11:57:51Z', 'main', 'crm.add_contact', 'done', NULL, '{"contacts": [12]}'),
(79, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [66]}'),
(80, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [67]}'),
(81, '2026-12-25T11:57:51Z', 'main', 'crm.log_interaction', 'done', NULL, '{"interactions": [68]}'),
(82, '2026-12-25T11:57:51Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [1]}'),
(83, '2026-12-25T11:57:51Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [2]}'),
(84, '2026-12-25T11:57:51Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [3]}'),
(85, '2026-12-25T11:57:51Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [4]}'),
(86, '2026-12-25T11:57:51Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [5]}'),
(87, '2026-12-25T11:57:51Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [6]}'),
(88, '2026-12-25T11:57:51Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [7]}'),
(89, '2026-12-25T11:57:51Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [8]}'),
(90, '2026-12-25T11:57:51Z', 'main', 'batch', 'done', NULL, '{}'),
(91, '2026-12-25T11:57:51Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [9]}'),
(92, '2026-12-25T11:57:51Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [10, 9]}'),
(93, '2026-12-25T11:57:51Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [11]}'),
(94, '2026-12-25T11:57:51Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [12]}'),
(95, '2026-12-25T11:57:51Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [13]}'),
(96, '2026-12-25T11:57:51Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [14]}'),
(97, '2026-12-25T11:57:51Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [15]}'),
(98, '2026-12-25T11:57:51Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [16]}'),
(99, '2026-12-25T11:57:51Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [17]}'),
(100, '2026-12-25T11:57:51Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [18]}'),
(101, '2026-12-25T11:57:51Z', 'main', 'memory.add_entity', 'done', NULL, '{"memories": [19]}'),
(102, '2026-12-25T11:57:51Z', 'main', 'memory.add_entity', 'done', NULL, '{"memories": [20]}'),
(103, '2026-12-25T11:57:51Z', 'main', 'memory.add_project', 'done', NULL, '{"memories": [21]}'),
(104, '2026-12-25T11:57:51Z', 'main', 'memory.add_project', 'done', NULL, '{"memories": [22]}'),
(105, '2026-12-25T11:57:51Z', 'main', 'memory.add_episode', 'done', NULL, '{"memories": [23]}'),
(106, '2026-12-25T11:57:51Z', 'main', 'memory.add_episode', 'done', NULL, '{"memories": [24]}'),
(107, '2026-12-25T11:57:51Z', 'main', 'memory.add_episode', 'done', NULL, '{"memories": [25]}'),
(108, '2026-12-25T11:57:51Z', 'main', 'memory.add_episode', 'done', NULL, '{"memories": [26]}'),
(109, '2026-12-25T11:57:51Z', 'main', 'memory.add_insight', 'done', NULL, '{"memories": [27]}'),
(110, '2026-12-25T11:57:51Z', 'main', 'memory.consolidate', 'done', NULL, '{"memories": [28]}'),
(111, '2026-12-25T11:57:51Z', 'main', 'memory.add_procedure', 'done', NULL, '{"memories": [29]}'),
(112, '2026-12-25T11:57:51Z', 'main', 'memory.record_run', 'done', NULL, '{"memories": [29]}'),
(113, '2026-12-25T11:57:51Z', 'main', 'memory.record_run', 'done', NULL, '{"memories": [29]}'),
(114, '2026-12-25T11:57:51Z', 'main', 'memory.record_run', 'done', NULL, '{"memories": [29]}'),
(115, '2026-12-25T11:57:51Z', 'main', 'memory.record_run', 'done', NULL, '{"memories": [29]}'),
(116, '2026-12-25T11:57:51Z', 'main', 'memory.log_error', 'done', NULL, '{"memories": [30]}'),
(117, '2026-12-25T11:57:51Z', 'main', 'memory.log_error', 'done', NULL, '{"memories": [30]}'),
(118, '2026-12-25T11:57:51Z', 'main', 'memory.log_error', 'done', NULL, '{"memories": [30]}'),
(119, '2026-12-25T11:57:51Z', 'main', 'memory.log_error', 'done', NULL, '{"memories": [30]}'),
(120, '2026-12-25T11:57:51Z', 'main', 'memory.add_messages', 'done', NULL, '{"memories": [31, 32, 33]}'),
(121, '2026-12-25T11:57:52Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [34]}'),
(122, '2026-12-25T11:57:52Z', 'main', 'tasks.add', 'done', NULL, '{"tasks": [1]}'),
(123, '2026-12-25T11:57:52Z', 'main', 'reflection.submit', 'done', NULL, '{"memories": [35], "reflections": [1]}'),
(124, '2026-12-25T11:57:52Z', 'main', 'tasks.add', 'done', NULL, '{"tasks": [2]}'),
(125, '2026-12-25T11:57:52Z', 'main', 'tasks.claim', 'done', NULL, '{"tasks": [2]}'),
(126, '2026-12-25T11:57:52Z', 'main', 'tasks.complete', 'done', NULL, '{"tasks": [2]}'),
(127, '2026-12-25T11:57:52Z', 'main', 'tasks.add', 'done', NULL, '{"tasks": [3]}'),
(128, '2026-12-25T11:57:52Z', 'main', 'tasks.add', 'done', NULL, '{"tasks": [4]}'),
(129, '2026-12-25T11:57:52Z', 'main', 'tasks.add', 'done', NULL, '{"tasks": [5]}'),
(130, '2026-12-25T11:57:52Z', 'main', 'tasks.add', 'done', NULL, '{"tasks": [6]}'),
(131, '2026-12-25T11:57:52Z', 'main', 'tasks.add', 'done', NULL, '{"tasks": [7]}'),
(132, '2026-12-25T11:57:52Z', 'main', 'tasks.claim', 'done', NULL, '{"tasks": [7]}'),
(133, '2026-12-25T11:57:52Z', 'main', 'tasks.add', 'done', NULL, '{"tasks": [8]}'),
(134, '2026-12-25T11:57:52Z', 'main', 'tasks.claim', 'done', NULL, '{"tasks": [8]}'),
(135, '2026-12-25T11:57:52Z', 'main', 'tasks.fail', 'done', NULL, '{"tasks": [8]}'),
(136, '2026-12-25T11:57:52Z', 'main', 'content.add', 'done', NULL, '{"content_items": [1]}'),
(137, '2026-12-25T11:57:52Z', 'main', 'content.add', 'done', NULL, '{"content_items": [2]}'),
(138, '2026-12-25T11:57:52Z', 'main', 'content.add', 'done', NULL, '{"content_items": [3]}'),
(139, '2026-12-25T11:57:52Z', 'main', 'content.add', 'done', NULL, '{"content_items": [4]}'),
(140, '2026-12-25T11:57:52Z', 'main', 'content.add', 'done', NULL, '{"content_items": [5]}'),
(141, '2026-12-25T11:57:52Z', 'main', 'content.add_topics', 'done', NULL, '{"content_topics": [1, 2, 3]}'),
(142, '2026-12-25T11:57:52Z', 'main', 'health.record', 'done', NULL, '{"health_checks": ["disk"]}'),
(143, '2026-12-25T11:57:52Z', 'main', 'health.record', 'done', NULL, '{"health_checks": ["mail"]}'),
(144, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [1]}'),
(145, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [2]}'),
(146, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [3]}'),
(147, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [4]}'),
(148, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [5]}'),
(149, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [6]}'),
(150, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [7]}'),
(151, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [8]}'),
(152, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [9]}'),
(153, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [10]}'),
(154, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [11]}'),
(155, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [12]}'),
(156, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [13]}'),
(157, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [14]}'),
(158, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [15]}'),
(159, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [16]}'),
(160, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [17]}'),
(161, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [18]}'),
(162, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [19]}'),
(163, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [20]}'),
(164, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [21]}'),
(165, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [22]}'),
(166, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [23]}'),
(167, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [24]}'),
(168, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [25]}'),
(169, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [26]}'),
(170, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [27]}'),
(171, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [28]}'),
(172, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [29]}'),
(173, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [30]}'),
(174, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [31]}'),
(175, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [32]}'),
(176, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [33]}'),
(177, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [34]}'),
(178, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [35]}'),
(179, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [36]}'),
(180, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [37]}'),
(181, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [38]}'),
(182, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [39]}'),
(183, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [40]}'),
(184, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [41]}'),
(185, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [42]}'),
(186, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [43]}'),
(187, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [44]}'),
(188, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [45]}'),
(189, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [46]}'),
(190, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [47]}'),
(191, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [48]}'),
(192, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [49]}'),
(193, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [50]}'),
(194, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [51]}'),
(195, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [52]}'),
(196, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [53]}'),
(197, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [54]}'),
(198, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [55]}'),
(199, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [56]}'),
(200, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [57]}'),
(201, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [58]}'),
(202, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [59]}'),
(203, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [60]}'),
(204, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [61]}'),
(205, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [62]}'),
(206, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [63]}'),
(207, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [64]}'),
(208, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [65]}'),
(209, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [66]}'),
(210, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [67]}'),
(211, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [68]}'),
(212, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [69]}'),
(213, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [70]}'),
(214, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [71]}'),
(215, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [72]}'),
(216, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [73]}'),
(217, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [74]}'),
(218, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [75]}'),
(219, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [76]}'),
(220, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [77]}'),
(221, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [78]}'),
(222, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [79]}'),
(223, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [80]}'),
(224, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [81]}'),
(225, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [82]}'),
(226, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [83]}'),
(227, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [84]}'),
(228, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [85]}'),
(229, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [86]}'),
(230, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [87]}'),
(231, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [88]}'),
(232, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [89]}'),
(233, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [90]}'),
(234, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [91]}'),
(235, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [92]}'),
(236, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [93]}'),
(237, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [94]}'),
(238, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [95]}'),
(239, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [96]}'),
(240, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [97]}'),
(241, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [98]}'),
(242, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [99]}'),
(243, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [100]}'),
(244, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [101]}'),
(245, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [102]}'),
(246, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [103]}'),
(247, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [104]}'),
(248, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [105]}'),
(249, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [106]}'),
(250, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [107]}'),
(251, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [108]}'),
(252, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [109]}'),
(253, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [110]}'),
(254, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [111]}'),
(255, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [112]}'),
(256, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [113]}'),
(257, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [114]}'),
(258, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [115]}'),
(259, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [116]}'),
(260, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [117]}'),
(261, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [118]}'),
(262, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [119]}'),
(263, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [120]}'),
(264, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [121]}'),
(265, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [122]}'),
(266, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [123]}'),
(267, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [124]}'),
(268, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [125]}'),
(269, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [126]}'),
(270, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [127]}'),
(271, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [128]}'),
(272, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [129]}'),
(273, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [130]}'),
(274, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [131]}'),
(275, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [132]}'),
(276, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [133]}'),
(277, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [134]}'),
(278, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [135]}'),
(279, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [136]}'),
(280, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [137]}'),
(281, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [138]}'),
(282, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [139]}'),
(283, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [140]}'),
(284, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [141]}'),
(285, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [142]}'),
(286, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [143]}'),
(287, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [144]}'),
(288, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [145]}'),
(289, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [146]}'),
(290, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [147]}'),
(291, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [148]}'),
(292, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [149]}'),
(293, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [150]}'),
(294, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [151]}'),
(295, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [152]}'),
(296, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [153]}'),
(297, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [154]}'),
(298, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [155]}'),
(299, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [156]}'),
(300, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [157]}'),
(301, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [158]}'),
(302, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [159]}'),
(303, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [160]}'),
(304, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [161]}'),
(305, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [162]}'),
(306, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [163]}'),
(307, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [164]}'),
(308, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [165]}'),
(309, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [166]}'),
(310, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [167]}'),
(311, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [168]}'),
(312, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [169]}'),
(313, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [170]}'),
(314, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [171]}'),
(315, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [172]}'),
(316, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [173]}'),
(317, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [174]}'),
(318, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [175]}'),
(319, '2026-12-25T11:57:52Z', 'main', 'batch', 'done', NULL, '{}'),
(320, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [176]}'),
(321, '2026-12-25T11:57:52Z', 'main', 'costs.log', 'done', NULL, '{"api_calls": [177]}'),
(322, '2026-12-25T11:57:53Z', 'owner', 'costs.set_budget', 'done', NULL, '{"budgets": ["day/*"]}'),
(323, '2026-12-25T11:57:53Z', 'owner', 'costs.set_budget', 'done', NULL, '{"budgets": ["month/*"]}'),
(324, '2026-06-08T11:57:53Z', 'main', 'memory.remember', 'done', NULL, '{"memories": [36]}'),
(325, '2026-12-25T11:57:53Z', 'main', 'scratch.write', 'proposed', 'p5560cd234b83', '{}'),
(326, '2026-12-25T11:57:53Z', 'owner', 'scratch.write', 'approved', 'p5560cd234b83', '{}'),
(327, '2026-12-25T11:57:53Z', 'main', 'scratch.write', 'applied', 'p5560cd234b83', '{"changes": [{"action": "create", "table": "leads", "rows": 0}, {"action": "insert", "table": "leads", "rows": 40}]}'),
(328, '2026-12-25T11:57:53Z', 'main', 'scratch.write', 'proposed', 'pe98798a58ccf', '{}'),
(329, '2026-12-25T11:57:53Z', 'main', 'scratch.write', 'proposed', 'pa6028b1413ee', '{}'),
(330, '2026-12-25T11:57:53Z', 'main', 'crm.delete_contact', 'proposed', 'pc3f1ed39149f', '{}'),
(331, '2026-12-25T11:57:53Z', 'second', 'agents.add', 'done', NULL, '{"agents": ["second"]}'),
(332, '2026-12-25T11:57:53Z', 'second', 'memory.remember', 'done', NULL, '{"memories": [37]}'),
(333, '2026-12-25T11:57:53Z', 'second', 'tasks.add', 'done', NULL, '{"tasks": [9]}'),
(334, '2026-12-25T11:57:53Z', 'owner', 'memory.remember', 'done', NULL, '{"memories": [38]}'),
(335, '2026-12-25T11:57:53Z', 'owner', 'memory.forget', 'done', NULL, '{"memories": [38]}'),
(336, '2026-12-25T11:57:53Z', 'owner', 'policy.set', 'done', NULL, '{"policies": ["main memory.forget deny"]}'),
(337, '2026-12-25T11:57:53Z', 'owner', 'costs.set_price', 'done', NULL, '{"model_prices": ["local"]}'),
(338, '2026-12-25T11:57:53Z', 'owner', 'crm.merge_contacts', 'done', NULL, '{"contacts": [10, 11]}'),
(339, '2026-12-25T11:57:53Z', 'owner', 'agents.add', 'done', NULL, '{"agents": ["remote"]}'),
(340, '2026-12-25T11:57:53Z', 'owner', 'shares.add', 'done', NULL, '{"shares": [1]}'),
(341, '2026-12-25T11:57:55Z', 'owner', 'import', 'started', NULL, '{"imports": [1]}'),
(342, '2026-12-25T11:57:55Z', 'owner', 'import', 'done', NULL, '{"imports": [1]}');
insert into "_idempotency_keys" ("agent", "key", "created_at", "request_hash", "mentions", "reply") values
('second', 'once', '2026-12-25T11:57:53Z', 'e27819ff9279a8d996863d0aa00591d431a1a46dcd289ff609c8e5e737305f22', '["tasks:9"]', '{"ok": true, "id": 9, "status": "open", "outcome": "created"}');
insert into "memories" ("id", "kind", "text", "category", "tags", "importance", "project", "source", "agent", "private", "pinned", "confidence", "confirmed_at", "reinforcements", "occurred_at", "expires_at", "superseded_at", "superseded_by", "created_at") values
(1, 'fact', 'Robin prefers meetings before 11:00 and keeps Fridays free', 'preference', '[]', 8, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-25T11:57:51Z', 0, '2026-12-25T11:57:51Z', NULL, NULL, NULL, '2026-12-25T11:57:51Z'),
(2, 'fact', 'Robin is allergic to walnuts', 'health', '[]', 10, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-25T11:57:51Z', 0, '2026-12-25T11:57:51Z', NULL, NULL, NULL, '2026-12-25T11:57:51Z'),
(3, 'fact', 'Backups run at 02:00 on the NAS in the hall cupboard', 'infrastructure', '[]', 6, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-25T11:57:51Z', 0, '2026-12-25T11:57:51Z', NULL, NULL, NULL, '2026-12-25T11:57:51Z'),
(4, 'fact', 'The billing-api service is written in C# and listens on port 3141', 'infrastructure', '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-25T11:57:51Z', 0, '2026-12-25T11:57:51Z', NULL, NULL, NULL, '2026-12-25T11:57:51Z'),
(5, 'fact', 'Maren Holloway wants a one-page update, never a slide deck', 'people', '[]', 7, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-25T11:57:51Z', 0, '2026-12-25T11:57:51Z', NULL, NULL, NULL, '2026-12-25T11:57:51Z'),
(6, 'fact', 'The domain renews on 14 March, on the company card', 'admin', '[]', 6, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-25T11:57:51Z', 0, '2026-12-25T11:57:51Z', NULL, NULL, NULL, '2026-12-25T11:57:51Z'),
(7, 'fact', 'Priya''s birthday is 9 April; she likes botanical prints', 'people', '[]', 7, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-25T11:57:51Z', 0, '2026-12-25T11:57:51Z', NULL, NULL, NULL, '2026-12-25T11:57:51Z'),
(8, 'fact', 'Release notes go out on Thursdays, after the deploy has settled', 'process', '[]', 4, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-25T11:57:51Z', 0, '2026-12-25T11:57:51Z', NULL, NULL, NULL, '2026-12-25T11:57:51Z'),
(9, 'fact', 'Robin lives in Leeds', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-25T11:57:51Z', 0, '2024-07-08T11:57:51Z', NULL, '2026-08-27T11:57:51Z', 10, '2026-12-25T11:57:51Z'),
(10, 'fact', 'Robin lives in Bristol', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-25T11:57:51Z', 0, '2026-08-27T11:57:51Z', NULL, NULL, NULL, '2026-12-25T11:57:51Z'),
(11, 'fact', 'Robin works at Lantern Software', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-25T11:57:51Z', 0, '2025-11-20T11:57:51Z', NULL, NULL, NULL, '2026-12-25T11:57:51Z'),
(12, 'fact', 'Maren Holloway invested in Lantern Software', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-25T11:57:51Z', 0, '2026-02-28T11:57:51Z', NULL, NULL, NULL, '2026-12-25T11:57:51Z'),
(13, 'fact', 'Lantern Software runs billing-api', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-25T11:57:51Z', 0, '2026-06-08T11:57:51Z', NULL, NULL, NULL, '2026-12-25T11:57:51Z'),
(14, 'fact', 'Beatriz Falcão designs for Lantern Software', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-25T11:57:51Z', 0, '2026-11-10T11:57:51Z', NULL, NULL, NULL, '2026-12-25T11:57:51Z'),
(15, 'fact', 'Stovepipe Coffee buys from Lantern Software', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-25T11:57:51Z', 0, '2026-11-25T11:57:51Z', NULL, NULL, NULL, '2026-12-25T11:57:51Z'),
(16, 'fact', 'Callum Reyes owns Stovepipe Coffee', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-25T11:57:51Z', 0, '2026-11-25T11:57:51Z', NULL, NULL, NULL, '2026-12-25T11:57:51Z'),
(17, 'fact', 'Priya Raman sister of Robin', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-25T11:57:51Z', 0, '2026-10-26T11:57:51Z', NULL, NULL, NULL, '2026-12-25T11:57:51Z'),
(18, 'fact', 'The billing-api service is written in C# and listens on port 3142', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-25T11:57:51Z', 0, '2026-12-25T11:57:51Z', NULL, NULL, NULL, '2026-12-25T11:57:51Z'),
(19, 'entity', 'Robin', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-25T11:57:51Z', 0, '2026-12-25T11:57:51Z', NULL, NULL, NULL, '2026-12-25T11:57:51Z'),
(20, 'entity', 'billing-api', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-25T11:57:51Z', 0, '2026-12-25T11:57:51Z', NULL, NULL, NULL, '2026-12-25T11:57:51Z'),
(21, 'project', 'Spring launch', NULL, '[]', 5, 'Spring launch', NULL, 'main', 0, 0, 1.0, '2026-12-25T11:57:51Z', 0, '2026-12-25T11:57:51Z', NULL, NULL, NULL, '2026-12-25T11:57:51Z'),
(22, 'project', 'Move the NAS', NULL, '[]', 5, 'Move the NAS', NULL, 'main', 0, 0, 1.0, '2026-12-25T11:57:51Z', 0, '2026-12-25T11:57:51Z', NULL, NULL, NULL, '2026-12-25T11:57:51Z'),
(23, 'episode', 'A 17:00 release broke invoicing for an hour.', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-25T11:57:51Z', 0, '2026-09-21T11:57:51Z', NULL, NULL, NULL, '2026-12-25T11:57:51Z'),
(24, 'episode', 'Rolled back an evening release.', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-25T11:57:51Z', 0, '2026-09-21T11:57:51Z', NULL, NULL, NULL, '2026-12-25T11:57:51Z'),
(25, 'episode', 'Showed the prototype at the trade fair and took forty cards.', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-25T11:57:51Z', 0, '2026-12-19T11:57:51Z', NULL, NULL, NULL, '2026-12-25T11:57:51Z'),
(26, 'episode', 'Agreed the launch date with Beatriz.', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-25T11:57:51Z', 0, '2026-12-23T11:57:51Z', NULL, NULL, NULL, '2026-12-25T11:57:51Z'),
(27, 'insight', 'Releases late in the day go badly', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-25T11:57:51Z', 0, '2026-12-25T11:57:51Z', NULL, NULL, NULL, '2026-12-25T11:57:51Z'),
(28, 'episode', 'Summary of September 2026:
2026-09-21: A 17:00 release broke invoicing for an hour.
2026-09-21: Rolled back an evening release.', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-25T11:57:51Z', 0, '2026-09-21T11:57:51Z', NULL, NULL, NULL, '2026-12-25T11:57:51Z'),
(29, 'procedure', 'Release billing-api', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-25T11:57:51Z', 0, '2026-12-25T11:57:51Z', NULL, NULL, NULL, '2026-12-25T11:57:51Z'),
(30, 'error', 'The mail server took over 30 seconds', NULL, '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-12-25T11:57:51Z', 0, '2026-12-16T11:57:51Z', NULL, NULL, NULL, '2026-12-25T11:57:51Z'),
(31, 'message', 'Where should we hold the launch party?', NULL, '[]', 5, NULL, '0', 'main', 0, 0, 1.0, '2026-12-25T11:57:51Z', 0, '2026-12-22T11:57:51Z', NULL, NULL, NULL, '2026-12-25T11:57:51Z'),
(32, 'message', 'The boathouse holds sixty and is free that evening.', NULL, '[]', 5, NULL, '1', 'main', 0, 0, 1.0, '2026-12-25T11:57:51Z', 0, '2026-12-22T11:57:51Z', NULL, NULL, NULL, '2026-12-25T11:57:51Z'),
(33, 'message', 'Book it, and check that they can do a menu without nuts.', NULL, '[]', 5, NULL, '2', 'main', 0, 0, 1.0, '2026-12-25T11:57:51Z', 0, '2026-12-22T11:57:51Z', NULL, NULL, NULL, '2026-12-25T11:57:51Z'),
(34, 'fact', 'Robin wants a menu without nuts', NULL, '[]', 5, NULL, 'message 33: “without nuts”', 'main', 0, 0, 0.9, '2026-12-25T11:57:52Z', 0, '2026-12-22T11:57:51Z', NULL, NULL, NULL, '2026-12-25T11:57:52Z'),
(35, 'episode', 'Reflected on 3 messages and 0 commits: kept 1, and dropped 1.', NULL, '[]', 1, NULL, 'reflection', 'main', 0, 0, 1.0, '2026-12-25T11:57:52Z', 0, '2026-12-25T11:57:52Z', NULL, NULL, NULL, '2026-12-25T11:57:52Z'),
(36, 'fact', 'The guest wifi network is called Larder', 'infrastructure', '[]', 5, NULL, NULL, 'main', 0, 0, 1.0, '2026-06-08T11:57:53Z', 0, '2026-06-08T11:57:53Z', NULL, NULL, NULL, '2026-06-08T11:57:53Z'),
(37, 'fact', 'The spare key is under the heron', NULL, '["home"]', 5, NULL, NULL, 'second', 1, 0, 1.0, '2026-12-25T11:57:53Z', 0, '2026-12-25T11:57:53Z', NULL, NULL, NULL, '2026-12-25T11:57:53Z');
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
(1, 29, 1, NULL, 'main', '2026-12-25T11:57:51Z'),
(2, 29, 1, NULL, 'main', '2026-12-25T11:57:51Z'),
(3, 29, 0, NULL, 'main', '2026-12-25T11:57:51Z'),
(4, 29, 1, NULL, 'main', '2026-12-25T11:57:51Z');
insert into "memory_errors" ("memory_id", "error_type", "count", "last_seen", "resolved_at", "resolution") values
(30, 'imap_timeout', 4, '2026-12-24T11:57:51Z', NULL, NULL);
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
insert into "memory_history" ("id", "memory_id", "event", "agent", "source", "held_at", "before", "created_at") values
(1, 9, 'superseded', 'main', NULL, NULL, '{}', '2026-12-25T11:57:51Z');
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
('1cf638c6b124a9f8b6f4e27afea0cf6d');
insert into "_memory_index" ("memory_id", "slot", "kind", "private_to", "valid_from", "valid_until", "project", "text_key", "who", "traits", "words", "accessed_at") values
(1, -1048576, 'fact', NULL, '2026-12-25T11:57:51Z', '~', NULL, '8667af4727e563be4d6546f3', 'robin', 12, 9, NULL),
(2, -1048575, 'fact', NULL, '2026-12-25T11:57:51Z', '~', NULL, 'd83d3a30bf77ddd735687390', 'robin', 0, 5, NULL),
(3, -1048574, 'fact', NULL, '2026-12-25T11:57:51Z', '~', NULL, '50b15c3b7a03f3c7c5bdfdb5', 'backups', 8, 11, NULL),
(4, -1048573, 'fact', NULL, '2026-12-25T11:57:51Z', '~', NULL, 'c4a5074eef775dd923ba2268', 'the', 8, 12, NULL),
(5, -1048572, 'fact', NULL, '2026-12-25T11:57:51Z', '~', NULL, 'a4db9ca3e7d2af003db85ee9', 'maren', 4, 10, NULL),
(6, -1048571, 'fact', NULL, '2026-12-25T11:57:51Z', '~', NULL, 'c4e9fb656baf507331a08a18', 'the', 12, 10, NULL),
(7, -1048570, 'fact', NULL, '2026-12-25T11:57:51Z', '~', NULL, '0e6b6c340c0279e468d91c95', 'priya', 12, 9, NULL),
(8, -1048569, 'fact', NULL, '2026-12-25T11:57:51Z', '~', NULL, '91d685b674e33930dd7dbd49', 'release', 4, 11, NULL),
(9, -9437184, 'fact', NULL, '2024-07-08T11:57:51Z', '2026-08-27T11:57:51Z', NULL, '9831cc657b6a7e1a584ebf11', 'robin', 4, 4, NULL),
(10, -10485760, 'fact', NULL, '2026-08-27T11:57:51Z', '~', NULL, '9a95923b1936324a1c33c4a5', 'robin', 4, 4, NULL),
(11, -11534336, 'fact', NULL, '2025-11-20T11:57:51Z', '~', NULL, '811e08bd00cd169e0220a429', 'robin', 4, 5, NULL),
(12, -12582912, 'fact', NULL, '2026-02-28T11:57:51Z', '~', NULL, '21dbbe4614820d354895ee78', 'maren', 4, 6, NULL),
(13, -13631488, 'fact', NULL, '2026-06-08T11:57:51Z', '~', NULL, '2b952b6f6c44013294cb0c93', 'lantern', 4, 4, NULL),
(14, -14680064, 'fact', NULL, '2026-11-10T11:57:51Z', '~', NULL, 'b6959beb492848b39fe13334', 'beatriz', 4, 6, NULL),
(15, -15728640, 'fact', NULL, '2026-11-25T11:57:51Z', '~', NULL, 'e3a4a8de31f8523251e3294e', 'stovepipe', 4, 6, NULL),
(16, -15728639, 'fact', NULL, '2026-11-25T11:57:51Z', '~', NULL, '4e12eaa6f4b6dd0ab19fa118', 'callum', 4, 5, NULL),
(17, -17825792, 'fact', NULL, '2026-10-26T11:57:51Z', '~', NULL, 'e5ad64cea842dd19076b9473', 'priya', 4, 5, NULL),
(18, -18874368, 'fact', NULL, '2026-12-25T11:57:51Z', '~', NULL, '68742c8c089353cd9678f423', 'the', 8, 12, NULL),
(19, -18874367, 'entity', NULL, '2026-12-25T11:57:51Z', '~', NULL, 'af93c0d1a8a81b78287e156c', 'robin', 0, 1, NULL),
(20, -18874366, 'entity', NULL, '2026-12-25T11:57:51Z', '~', NULL, 'b1b2d65111ed156c3ed6fe5d', 'billing', 0, 1, NULL),
(21, -18874365, 'project', NULL, '2026-12-25T11:57:51Z', '~', 'Spring launch', '85c6bcdfa3aa35cf130ab0dd', 'spring', 0, 2, NULL),
(22, -18874364, 'project', NULL, '2026-12-25T11:57:51Z', '~', 'Move the NAS', '407a8659342c77dfe21e0bac', 'move', 0, 3, NULL),
(23, -24117248, 'episode', NULL, '2026-09-21T11:57:51Z', '~', NULL, 'ddff7a7c221b7adc52cb63db', 'a', 8, 8, NULL),
(24, -24117247, 'episode', NULL, '2026-09-21T11:57:51Z', '~', NULL, '14f639a98eaeb67d3460a901', 'rolled', 0, 5, NULL),
(25, -26214400, 'episode', NULL, '2026-12-19T11:57:51Z', '~', NULL, 'c8686f02c818a20d5c977dc9', 'showed', 0, 11, NULL),
(26, -27262976, 'episode', NULL, '2026-12-23T11:57:51Z', '~', NULL, 'dcf5fe63ac27b092a3c59ebc', 'agreed', 4, 6, NULL),
(27, -28311552, 'insight', NULL, '2026-12-25T11:57:51Z', '~', NULL, '0e7d23ad78ad1426c6fcd095', 'releases', 0, 7, NULL),
(28, -29360128, 'episode', NULL, '2026-09-21T11:57:51Z', '~', NULL, '67477f7fbf7bbaf0de06b568', 'summary', 14, 19, NULL),
(29, -30408704, 'procedure', NULL, '2026-12-25T11:57:51Z', '~', NULL, '9cc45045f818244c7cd5b67f', 'release', 0, 2, NULL),
(30, -31457280, 'error', NULL, '2026-12-16T11:57:51Z', '~', NULL, '8899d9596e3e7844bcbd64a9', 'the', 8, 7, NULL),
(31, 32505856, 'message', NULL, '2026-12-22T11:57:51Z', '~', NULL, 'df83261431526c1df0aa61ae', 'user', 1, 7, NULL),
(32, 32505857, 'message', NULL, '2026-12-22T11:57:51Z', '~', NULL, '7572877198049ce8e5192987', 'assistant', 0, 9, NULL),
(33, 32505858, 'message', NULL, '2026-12-22T11:57:51Z', '~', NULL, '701b5f2ca153776470b58a4b', 'user', 0, 12, NULL),
(34, -35651584, 'fact', NULL, '2026-12-22T11:57:51Z', '~', NULL, '66360af9a220e99d0c8459c5', 'robin', 0, 6, NULL),
(35, -36700160, 'episode', NULL, '2026-12-25T11:57:52Z', '~', NULL, 'cb182791fbed31f3fc3526cf', 'reflected', 8, 12, NULL),
(36, -37748736, 'fact', NULL, '2026-06-08T11:57:53Z', '~', NULL, 'eda448217abcc8f8444136b6', 'the', 4, 7, NULL),
(37, -38797312, 'fact', 'second', '2026-12-25T11:57:53Z', '~', NULL, '804926885a9722b3fdd396b4', 'the', 0, 7, NULL);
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
(687194767361, X'0000093E023030230207020130010207020206140204010601010604080B01010601060101130201320302050201391C04070E02086375726174656430010601020301060102030106010203010601020301060102030106010203010601020301060102030106010202010601020201060102020106010202010601020201060102020106010202010601020201060102020106010202010601020201060102020106010202010601020201060102020106010202010601020201060102020106010202010601020201060102020106010202040601020201060102020106010203010601020301013123040A0502013101020602013406020602013518060101050406010105010601011202013717020305020A0104323032361C0605030E0201311C04080E0101332302040201301E0207020331343104020E04013212020E0101390702060101610504050712020205020905020A0102040204646D696E060601020202046674657208020810060101040406010104010601011102036772651A020202056C6C65726702020402016E1702090102040404100903016401020803020A0E020A0702090702060102040204060702027069040204090806010106050204020203090204030372696C07020713060101070201740302040808040101040E020501046261636B180203040216050275700302020303646C691B0208020665617472697A0E08020101020C02070303666F7201020515060101050203696C6C040203090805010105050203020202090203030672746864616907020402076F6174686F757320020303026F6B210202030374616E07020A0206726973746F6C0A080501010503036F6B6517020605020D020275690F08040101040101630402090E02090203616C6C2402070502756D10080201010203016E2102080302726406020B13020C02046865636B21020502046F6666650F080301010301080601010603046D6D6974230208040470616E6906020A0302706915060101040205736861727004060103020E0601030202077570626F61726403020D01036461691B0206030274651A0205020365636B05020C0304706C6F6908020A150601010803047369676E0E080401010402016F21020903046D61696E0602030203726F7023020C01056572726F7217060101040506010109010601010B020376656E18020504021804020A01046661697219020803046C63616F0E08030101030204697273741A0601010502026F720E080501010509020805020F010601010D0402746919020B020372656501020B1F020803046964616901020A03026F6D0F08050101050102676F0802041302070204756573742402030102686108020B03026C6C03020C020565616C746802060102020303726F6E25020802036F6C641F020501020404056C6F77616905020307080301010303026D6525060102020302757217020A0502110104696D61701E0601010202016E03020A010208050804010104010804010104020805010105060208090204030B66726173747275637475720306010202010601020220060102020304766573740C080401010404036F696317020705020E0201730202030202060302050B02060E020704020601020502017421020301046B6565700102090301692502040302707423020901076C616E7465726E0B0805010105010806010106010802010102010806010106010806010106030472646572240208030274651B02030304756E636815020305080401010205020702036565640908050101050203696B6507020903047374656E04020B0E020B0302766509080301010301080301010302036F6674160601010401046D61696C1E020303037263680602070402656E050202070802010102020365657401020403026E7521020B0102050304737361672302050204696E75741D0601010F02036F766516020201026E6103020913020402066574776F726B240205030376657205020902016F180601010204060101020301741D060101100401650802030202757421020D01020701026F66110805010105090601010602020302016E03020701020C010206010405050202060A020C08060101030902030202757408020502037665721E02060202776E100804010104010470616765050207100601010303037274691F02080204656F706C05060102020206010202030472736F6E130601010202046C656173190601010202036F727404020D0E020D020572656665720108030102020303696365150601010204026E7407020B040279610702020A080201010203056F6365737308060102020405746F747970190204010572616D616E110803010103030274651706010105050601010A010601010C020665666C65637423020203046C6561730802020F0205010806010103030202010A0C0F01010301080201010703036E657706020403017910080301010302026F6213060101030402696E0102020102020708020101020108020101020108020101020608060101060202020F020203026C6C1802020402150202756E0302030A08040101041006010102010173070203020565636F6E641E020803057074656D621C02040304727665721E0204050269630402050E02050206010102030374746C08020C0202686507020803046F756C641F020304017719020202056973746572110804010104030378746920020502046C69646505020B02066F66747761720B0806010106010807010107010803010103010807010107010807010107020470617265250203030472696E671502020207746F76657069700F08020101020108050101050206756D6D6172691C020205026572160601010601037461671D060101050202656E1D0601010E030273741D06010104020368617420020901020603016503040805010202020402090202090A02020408030101030106010103020403050108030101040102050106010108010A01010305060102020102060102020402020104020704016921020703067572736461690802070206696D656F75741E0601010302016F020205140601010203026F6B19020A0502050204726164651902070105756E646572250206020470646174050208010677616C6E757402020603026E740502041D020303037463681706010102050601010701060101090201651F02040204686572651F02020203696669240204030274681A020605036F757421020C01020602036F726B0B0803010103020672697474656E0402070E020704061C0607813407060612090B070606080606130B18080A0D19160D0F0C0708110D170B0C07080E0B0A09080A060A0912090909110C0807080E0C060908160E090C0B15070B090A0A0907070C080B10090A0B211C0C0B1806090607270907120B080C100A09080D080A090B080A0B080D08060A121E07080A0E08100B0B0B0D0A070D0C0A0D130B22080909280A12060A0A090F080709060D0809260909150B090A09090B48060B0D0B0A090A090B0A14060908070B0B');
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
2026-09-21: A 17:00 release broke invoicing for an hour.
2026-09-21: Rolled back an evening release.', ' ["No releases after 15:00"] ["Watch the error rate"]', '[]  0curated0', NULL),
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
insert into "contacts" ("id", "name", "company", "title", "location", "address", "birthday", "keep_in_touch_days", "snoozed_until", "relationship_strength", "notes", "extra", "uid", "agent", "created_at", "updated_at") values
(1, 'Maren Holloway', 'Tidewater Fund', NULL, 'San Francisco, CA', NULL, NULL, NULL, NULL, 9, NULL, '{}', 'agentmem-94fc187853ec92da1af7e70c', 'main', '2026-12-25T11:57:51Z', '2026-12-25T11:57:51Z'),
(2, 'Idris Okonkwo', 'Larkspur Capital', NULL, 'San Francisco, CA', NULL, NULL, NULL, NULL, 8, NULL, '{}', 'agentmem-c052512d89a65d4965c17d2a', 'main', '2026-12-25T11:57:51Z', '2026-12-25T11:57:51Z'),
(3, 'Yuki Tanabe', 'Northlight Angels', NULL, 'Oakland, CA', NULL, NULL, NULL, NULL, 7, NULL, '{}', 'agentmem-d530555286daff35b22ba499', 'main', '2026-12-25T11:57:51Z', '2026-12-25T11:57:51Z'),
(4, 'Beatriz Falcão', 'Estúdio Maré', NULL, 'Lisbon', NULL, NULL, NULL, NULL, 9, NULL, '{}', 'agentmem-b920dfecd8f7638f05bc38f8', 'main', '2026-12-25T11:57:51Z', '2026-12-25T11:57:51Z'),
(5, 'Søren Vestergaard', 'Kystlinje', NULL, 'Copenhagen', NULL, NULL, NULL, NULL, 6, NULL, '{}', 'agentmem-e680ae8fc170e737ac12fdf6', 'main', '2026-12-25T11:57:51Z', '2026-12-25T11:57:51Z'),
(6, 'Priya Raman', 'Fernhill Clinic', NULL, 'London', NULL, NULL, NULL, NULL, 10, NULL, '{}', 'agentmem-3a01a419797068ca83153fd5', 'main', '2026-12-25T11:57:51Z', '2026-12-25T11:57:51Z'),
(7, 'Tomás Echeverría', 'Cobre Labs', NULL, 'Santiago', NULL, NULL, NULL, NULL, 5, NULL, '{}', 'agentmem-c6e46d786efb49fdfb4a001b', 'main', '2026-12-25T11:57:51Z', '2026-12-25T11:57:51Z'),
(8, 'Zoë Lindqvist', 'Paper Kite Press', NULL, 'Stockholm', NULL, NULL, NULL, NULL, 7, NULL, '{}', 'agentmem-f835694c9a657015fa1264b2', 'main', '2026-12-25T11:57:51Z', '2026-12-25T11:57:51Z'),
(9, 'Anselm Draeger', 'Draeger & Roth', NULL, 'Berlin', NULL, NULL, NULL, NULL, 4, NULL, '{}', 'agentmem-a064b04a29a5b58940e4c502', 'main', '2026-12-25T11:57:51Z', '2026-12-25T11:57:51Z'),
(10, 'Nadia Farouk', 'Quarry Ventures', NULL, 'San Francisco, CA', NULL, NULL, NULL, NULL, 6, NULL, '{"name of contact 11": "Callum Reyes", "company of contact 11": "Stovepipe Coffee", "location of contact 11": "Portland, OR"}', 'agentmem-11233b875b6bad7e83f0195a', 'main', '2026-12-25T11:57:51Z', '2026-12-25T11:57:51Z'),
(12, 'Hana Svoboda', 'Brno Makerspace', NULL, 'Brno', NULL, NULL, NULL, NULL, 3, NULL, '{}', 'agentmem-b6158bebb45594b2758558c9', 'main', '2026-12-25T11:57:51Z', '2026-12-25T11:57:51Z'),
(13, 'Ilse Marten', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 5, NULL, '{"X-PET": "Bruno"}', 'agentmem-036eea47076c6289a079d2d4', 'owner', '2026-12-25T11:57:55Z', '2026-12-25T11:57:55Z');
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
(12, 12, 'hana@example.com');
insert into "contact_phones" ("id", "contact_id", "original", "number", "digits") values
(1, 13, '+49 30 901820', '+4930901820', '930901820');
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
insert into "_merged_contacts" ("merged_id", "contact_id", "import_id") values
(11, 10, NULL);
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
(1, 1, 'email_sent', '2026-09-12T05:57:50Z', 'Quarterly update', 'Sent the numbers and asked for introductions.', 'main', '2026-12-25T11:57:51Z'),
(17, 3, 'call', '2026-07-11T07:57:50Z', 'Catch-up', 'Talked through the roadmap and the spring launch.', 'main', '2026-12-25T11:57:51Z'),
(33, 5, 'message', '2026-03-14T10:57:50Z', 'Quick question', 'Asked about pricing for small teams.', 'main', '2026-12-25T11:57:51Z'),
(49, 8, 'meeting', '2026-05-03T09:57:50Z', 'Coffee', 'Agreed to speak again after the next release.', 'main', '2026-12-25T11:57:51Z'),
(65, 10, 'call', '2026-01-22T04:57:50Z', 'Catch-up', 'Talked through the roadmap and the spring launch.', 'main', '2026-12-25T11:57:51Z');
insert into "_contact_summaries" ("contact_id", "strength", "last_at", "next_at", "keep_in_touch_days", "snoozed_until", "emails", "tags", "extra_terms", "name_key") values
(1, 9, '2026-09-12T05:57:50Z', '~', NULL, '', '["maren@example.com"]', '["advisor","investor"]', '', 'holloway maren'),
(2, 8, '', '~', NULL, '', '["idris@example.com"]', '["investor"]', '', 'idris okonkwo'),
(3, 7, '2026-07-11T07:57:50Z', '~', NULL, '', '["yuki@example.com"]', '["investor"]', '', 'tanabe yuki'),
(4, 9, '', '~', NULL, '', '["beatriz@example.com"]', '["designer","friend"]', '', 'beatriz falcao'),
(5, 6, '2026-03-14T10:57:50Z', '~', NULL, '', '["soren@example.com"]', '["customer"]', '', 'soren vestergaard'),
(6, 10, '', '~', NULL, '', '["priya@example.com"]', '["family"]', '', 'priya raman'),
(7, 5, '', '~', NULL, '', '["tomas@example.com"]', '["customer"]', '', 'echeverria tomas'),
(8, 7, '2026-05-03T09:57:50Z', '~', NULL, '', '["zoe@example.com"]', '["press"]', '', 'lindqvist zoe'),
(9, 4, '', '~', NULL, '', '["anselm@example.com"]', '["lawyer"]', '', 'anselm draeger'),
(10, 6, '2026-01-22T04:57:50Z', '~', NULL, '', '["nadia@example.com","callum@example.com"]', '["customer","friend","investor"]', '', 'farouk nadia'),
(12, 3, '', '~', NULL, '', '["hana@example.com"]', '["community"]', '', 'hana svoboda'),
(13, 5, '', '~', NULL, '', '[]', '[]', '', 'ilse marten');
delete from contacts_fts_data;
insert into "contacts_fts_data" ("id", "block") values
(1, X'0C18241612000F00'),
(10, X'00000000020F2D000F1001010101010201010301010401010501010601010701010801010901010A01010B01010C01010D01010E01010000'),
(137438953473, X'00000080033063610A0701030402026F6D0A0601010401076578616D706C650A0601010301066661726F756B0A0303020872616E636973636F0A070103030108696E766573746F720A0701050201056E616469610A090201010201067175617272790A07010202010373616E0A07010302010876656E74757265730A070102030409090E0B0F0F0D0D0A'),
(274877906945, X'0000004D073063616C6C756D0B020202056F666665650B0601020301026F720B060103030108706F72746C616E640B06010302010572657965730B0203010973746F7665706970650B06010202040B0C090F0A'),
(412316860417, X'0000005B073063616C6C756D0B030202056F666665650B0701020302077573746F6D65720B0601050201026F720B070103030108706F72746C616E640B07010302010572657965730B0303010973746F7665706970650B07010202040B0C0E090F0A'),
(549755813889, X'00000068073063616C6C756D0B030202056F666665650B0701020302077573746F6D65720B070105020106667269656E640B0601050301026F720B070103030108706F72746C616E640B07010302010572657965730B0303010973746F7665706970650B07010202040B0C0E0D090F0A'),
(687194767361, X'00000081073063616C6C756D0B090201010202056F666665650B0701020303016D0B0601010402077573746F6D65720B0701050201076578616D706C650B060101030106667269656E640B0701050301026F720B070103030108706F72746C616E640B07010302010572657965730B0303010973746F7665706970650B07010202040E0C080E0E0D090F0A'),
(824633720833, X'00000038053062726E6F0C0C010202010302010468616E610C0202010A6D616B657273706163650C06010203010773766F626F64610C0203040E0911'),
(962072674305, X'00000048053062726E6F0C0D0102020103020109636F6D6D756E6974790C06010502010468616E610C0302010A6D616B657273706163650C07010203010773766F626F64610C0303040E100911'),
(1099511627777, X'00000060053062726E6F0C0D0102020103020103636F6D0C0601010404066D756E6974790C0701050201076578616D706C650C06010103010468616E610C0902010102010A6D616B657273706163650C07010203010773766F626F64610C0303040E0A0D0E0C11'),
(1236950581249, X'000000E9033063610A0701030403046C6C756D0A0601010501030202056F666665650B0701020303016D0A0901010405010102077573746F6D65720B0701050201076578616D706C650A0901010305010101066661726F756B0A0303020872616E636973636F0A07010303030469656E640B070105030108696E766573746F720A0701050201056E616469610A090201010201026F720B070103030108706F72746C616E640B0701030201067175617272790A07010202010572657965730B0303010373616E0A070103020208746F7665706970650B07010202010876656E74757265730A0701020304090E0C0B0E110B0F0B0F0D090F0D0A0A0F'),
(1374389534721, X'000000E7033063610A0701030403046C6C756D0A0701010501030202056F666665650B0701020303016D0A090101040502077573746F6D65720B0701050201076578616D706C650A090101030501066661726F756B0A0303020872616E636973636F0A07010303030469656E640A0601050201010108696E766573746F720A0701050301056E616469610A090201010201026F720B070103030108706F72746C616E640B0701030201067175617272790A07010202010572657965730B0303010373616E0A070103020208746F7665706970650B07010202010876656E74757265730A0701020304090E0C090E0F0B0F0D0F0D090F0D0A0A0F'),
(1511828488193, X'000000E7033063610A0701030403046C6C756D0A0701010501030202056F666665650B0701020303016D0A090101040502077573746F6D65720A06010502010101076578616D706C650A090101030501066661726F756B0A0303020872616E636973636F0A07010303030469656E640A070105030108696E766573746F720A0701050401056E616469610A090201010201026F720B070103030108706F72746C616E640B0701030201067175617272790A07010202010572657965730B0303010373616E0A070103020208746F7665706970650B07010202010876656E74757265730A0701020304090E0C09100F0B0F0B0F0D090F0D0A0A0F'),
(1649267441665, X'000000A6033063610A0701030403046C6C756D0A0701010502026F6D0A090101040502077573746F6D65720A0701050201076578616D706C650A090101030501066661726F756B0A0303020872616E636973636F0A07010303030469656E640A070105030108696E766573746F720A0701050401056E616469610A090201010201067175617272790A07010202010373616E0A07010302010876656E74757265730A0701020304090B0A0E0F0B0F0B0F0D0D0A'),
(1786706395137, X'0000003F073063616C6C756D0B0102056F666665650B0101026F720B010108706F72746C616E640B01010572657965730B01010973746F7665706970650B01040A09060C09'),
(1924145348609, X'000000180530696C73650D020201066D617274656E0D02030409'),
(2199023255553, X'0000035D083061647669736F72010601050202056E67656C730306010203030473656C6D09080201010201076265617472697A0408020101020304726C696E09060103020102636101060103040106010304010601030307060103040305706974616C020601020302056C696E6963060601020302046F627265070601020203016D010601010401060101040106010104010601010401060101040106010104010601010401060101040106010104030870656E686167656E050601030202077573746F6D657205060105020206010502010864657369676E657204060105020206726165676572090803010202010A65636865766572726961070203020673747564696F0406010202020678616D706C65010601010301060101030106010103010601010301060101030106010103010601010301060101030106010103010666616C63616F04020303046D696C7906060105020304726F756B0A0203020765726E68696C6C0606010202020872616E636973636F010601030301060103030806010303030469656E6404060105030203756E6401060102030108686F6C6C6F7761790102030105696472697302080201010202076E766573746F72010601050301060105020106010502070601050201046B697465080601020302087973746C696E6A65050601020201046C61627307060102030306726B73707572020601020203047779657209060105020208696E647176697374080203030473626F6E040601030202056F6E646F6E060601030201046D617265040601020305016E01080201010201056E616469610A020202096F7274686C69676874030601020201076F616B6C616E64030601030202066B6F6E6B776F020203010570617065720806010202020472657373080C010204010502030369796106080201010201067175617272790A06010202010572616D616E06020302036F74680906010203010373616E0106010302010601030208060103020405746961676F070601030202046F72656E05060101020208746F636B686F6C6D08060103020205C3B872656E050202010674616E61626503020302086964657761746572010601020202046F6D6173070802010102010876656E74757265730A060102030309737465726761617264050203010479756B6903080201010201037A6F65080802010102040E0C0C0F0B180C0C0B300F130F0E0F0D350B0B090E190B0A0D0D1D0B0F0B0D0B0D0B0C0B090A100E0B0C0E0B0D0A0A140C0B0F0A0B0F0C0F0E0C');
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
(11, X'', 2),
(12, X'', 2),
(13, X'', 2),
(14, X'', 2),
(16, X'', 2);
delete from contacts_fts_content;
insert into "contacts_fts_content" ("id", "c0", "c1", "c2", "c3", "c4", "c5", "c6") values
(1, 'Maren Holloway', '["maren@example.com"]', 'Tidewater Fund ', 'San Francisco, CA ', NULL, '["advisor","investor"]', NULL),
(2, 'Idris Okonkwo', '["idris@example.com"]', 'Larkspur Capital ', 'San Francisco, CA ', NULL, '["investor"]', NULL),
(3, 'Yuki Tanabe', '["yuki@example.com"]', 'Northlight Angels ', 'Oakland, CA ', NULL, '["investor"]', NULL),
(4, 'Beatriz Falcão', '["beatriz@example.com"]', 'Estúdio Maré ', 'Lisbon ', NULL, '["designer","friend"]', NULL),
(5, 'Søren Vestergaard', '["soren@example.com"]', 'Kystlinje ', 'Copenhagen ', NULL, '["customer"]', NULL),
(6, 'Priya Raman', '["priya@example.com"]', 'Fernhill Clinic ', 'London ', NULL, '["family"]', NULL),
(7, 'Tomás Echeverría', '["tomas@example.com"]', 'Cobre Labs ', 'Santiago ', NULL, '["customer"]', NULL),
(8, 'Zoë Lindqvist', '["zoe@example.com"]', 'Paper Kite Press ', 'Stockholm ', NULL, '["press"]', NULL),
(9, 'Anselm Draeger', '["anselm@example.com"]', 'Draeger & Roth ', 'Berlin ', NULL, '["lawyer"]', NULL),
(10, 'Nadia Farouk', '["nadia@example.com","callum@example.com"]', 'Quarry Ventures ', 'San Francisco, CA ', NULL, '["customer","friend","investor"]', NULL),
(12, 'Hana Svoboda', '["hana@example.com"]', 'Brno Makerspace ', 'Brno ', NULL, '["community"]', NULL),
(13, 'Ilse Marten', '[]', ' ', ' ', NULL, '[]', NULL);
delete from contacts_fts_docsize;
insert into "contacts_fts_docsize" ("id", "sz") values
(1, X'02030203000200'),
(2, X'02030203000100'),
(3, X'02030202000100'),
(4, X'02030201000200'),
(5, X'02030101000100'),
(6, X'02030201000100'),
(7, X'02030201000100'),
(8, X'02030301000100'),
(9, X'02030201000100'),
(10, X'02060203000300'),
(12, X'02030201000100'),
(13, X'02000000000000');
delete from contacts_fts_config;
insert into "contacts_fts_config" ("k", "v") values
('version', 4);
insert into "tasks" ("id", "title", "status", "priority", "type", "skill", "project", "due_at", "not_before_at", "payload", "result", "error", "attempts", "max_attempts", "dedupe_key", "agent", "created_at", "claimed_by", "started_at", "finished_at", "lease", "lease_expires_ms") values
(1, 'Give IMAP a longer time-out', 'open', 8, 'suggestion', NULL, NULL, NULL, NULL, '{"body": "It has timed out four times."}', NULL, NULL, 0, 5, 'suggestion-9bd2807ee8d0991c', 'main', '2026-12-25T11:57:52Z', NULL, NULL, NULL, NULL, NULL),
(2, 'Compare three payment providers', 'done', 5, NULL, 'research', 'Spring launch', NULL, NULL, NULL, '{"choice": "the second"}', NULL, 1, 5, NULL, 'main', '2026-12-25T11:57:52Z', 'main', '2026-12-25T11:57:52Z', '2026-12-25T11:57:52Z', 'l0a47b044251db80ee579faa0', 1798286272397),
(3, 'Draft the pricing page', 'open', 1, NULL, 'writing', 'Spring launch', '2026-12-24T23:59:59Z', NULL, NULL, NULL, NULL, 0, 5, NULL, 'main', '2026-12-25T11:57:52Z', NULL, NULL, NULL, NULL, NULL),
(4, 'Publish the pricing page', 'open', 2, NULL, NULL, 'Spring launch', NULL, NULL, NULL, NULL, NULL, 0, 5, NULL, 'main', '2026-12-25T11:57:52Z', NULL, NULL, NULL, NULL, NULL),
(5, 'Send Maren the quarterly update', 'open', 3, NULL, 'email', NULL, '2026-12-29T11:57:52Z', NULL, NULL, NULL, NULL, 0, 5, NULL, 'main', '2026-12-25T11:57:52Z', NULL, NULL, NULL, NULL, NULL),
(6, 'Renew the domain', 'open', 5, NULL, NULL, NULL, NULL, '2027-01-24T11:57:52Z', NULL, NULL, NULL, 0, 5, NULL, 'main', '2026-12-25T11:57:52Z', NULL, NULL, NULL, NULL, NULL),
(7, 'Transcribe the trade fair interviews', 'doing', 5, 'transcribe', NULL, NULL, NULL, NULL, '{"files": 6}', NULL, NULL, 1, 5, NULL, 'main', '2026-12-25T11:57:52Z', 'main', '2026-12-25T11:57:52Z', NULL, 'lc4d4a214430133546199d7fe', 1798286272435),
(8, 'Sync the shop''s orders', 'failed', 5, 'sync', NULL, NULL, NULL, NULL, NULL, NULL, 'The shop answered 401', 1, 5, NULL, 'main', '2026-12-25T11:57:52Z', 'main', '2026-12-25T11:57:52Z', '2026-12-25T11:57:52Z', 'lfdf3eae433f51efc0c54ab09', 1798286272445),
(9, 'Only once', 'open', 5, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, 5, NULL, 'second', '2026-12-25T11:57:53Z', NULL, NULL, NULL, NULL, NULL);
insert into "task_dependencies" ("task_id", "depends_on_id") values
(4, 3);
insert into "health_checks" ("agent", "name", "status", "detail", "every_seconds", "checked_at", "changed_at") values
('main', 'disk', 'ok', '212 GB free', 3600, '2026-12-25T11:57:52Z', '2026-12-25T11:57:52Z'),
('main', 'mail', 'warning', 'IMAP is slow', 86400, '2026-12-25T11:57:52Z', '2026-12-25T11:57:52Z');
insert into "content_items" ("id", "title", "channel", "status", "topic", "external_id", "script_path", "media_paths", "notes", "planned_at", "scripted_at", "rendered_at", "uploaded_at", "agent") values
(1, 'Invoices in five minutes', 'youtube', 'uploaded', 'invoicing', NULL, NULL, '[]', NULL, '2026-12-25T11:57:52Z', NULL, NULL, '2026-12-25T11:57:52Z', 'main'),
(2, 'Why we chose SQLite', 'blog', 'uploaded', 'SQLite', NULL, NULL, '[]', NULL, '2026-12-25T11:57:52Z', NULL, NULL, '2026-12-25T11:57:52Z', 'main'),
(3, 'A tour of the dashboard', 'youtube', 'uploaded', 'dashboard', NULL, NULL, '[]', NULL, '2026-11-20T11:57:52Z', NULL, NULL, '2026-11-20T11:57:52Z', 'main'),
(4, 'Chasing late payers politely', 'youtube', 'rendered', 'late payments', NULL, NULL, '[]', NULL, '2026-12-13T11:57:52Z', NULL, '2026-12-13T11:57:52Z', NULL, 'main'),
(5, 'What a launch really costs', 'blog', 'scripted', 'launch costs', NULL, NULL, '[]', NULL, '2026-12-23T11:57:52Z', '2026-12-23T11:57:52Z', NULL, NULL, 'main');
insert into "content_topics" ("id", "topic", "channel") values
(1, 'invoicing', ''),
(2, 'VAT returns', ''),
(3, 'hiring a bookkeeper', '');
insert into "api_calls" ("id", "occurred_at", "model", "session_type", "cost_nanos", "input_tokens", "output_tokens", "cached_tokens", "cache_write_tokens", "cache_write_1h_tokens", "saved_nanos", "priced_by", "agent", "task_id", "call_id") values
(1, '2026-12-25T02:50:52Z', 'claude-sonnet-4-5', 'main', 43779600, 13547, 1916, 9482, 0, 0, 25601400, 'list', 'main', NULL, NULL),
(17, '2026-12-21T06:07:52Z', 'gpt-4o-mini', 'cron', 2387400, 13444, 618, 0, 0, 0, 0, 'list', 'main', NULL, NULL),
(33, '2026-12-18T05:44:52Z', 'claude-sonnet-4-5', 'main', 61438800, 33309, 1631, 23316, 0, 0, 62953200, 'list', 'main', NULL, NULL),
(49, '2026-12-15T10:12:52Z', 'claude-sonnet-4-5', 'main', 9867300, 5402, 258, 3781, 0, 0, 10208700, 'list', 'main', NULL, NULL),
(65, '2026-12-12T10:09:52Z', 'claude-sonnet-4-5', 'main', 77487000, 40401, 2176, 28280, 0, 0, 76356000, 'list', 'main', NULL, NULL),
(81, '2026-12-10T05:43:52Z', 'claude-sonnet-4-5', 'main', 99060300, 50931, 2835, 35651, 0, 0, 96257700, 'list', 'main', NULL, NULL),
(97, '2026-12-08T03:10:52Z', 'gpt-4o-mini', 'cron', 3506400, 13788, 2397, 0, 0, 0, 0, 'list', 'main', NULL, NULL),
(113, '2026-12-05T11:39:52Z', 'claude-sonnet-4-5', 'main', 11059200, 6421, 262, 4494, 0, 0, 12133800, 'list', 'main', NULL, NULL),
(129, '2026-12-02T02:37:52Z', 'claude-sonnet-4-5', 'main', 54136200, 27864, 1547, 19504, 0, 0, 52660800, 'list', 'main', NULL, NULL),
(145, '2026-11-30T02:15:52Z', 'gpt-4o-mini', 'cron', 7107600, 38324, 2265, 0, 0, 0, 0, 'list', 'main', NULL, NULL),
(161, '2026-11-27T08:34:52Z', 'claude-sonnet-4-5', 'main', 91188900, 44434, 2791, 31103, 0, 0, 83978100, 'list', 'main', NULL, NULL),
(177, '2026-12-25T11:57:52Z', 'ollama/qwen3:8b', 'cron', NULL, 9000, 700, 0, 0, 0, 0, NULL, 'main', NULL, NULL);
insert into "model_prices" ("model", "input_nanos", "output_nanos", "cached_nanos", "cache_write_nanos") values
('local', 1000000000, 2000000000, NULL, NULL);
insert into "budgets" ("period", "agent", "limit_nanos") values
('day', '*', 500000000),
('month', '*', 15000000000);
insert into "_cost_days" ("day", "session_type", "model", "agent", "calls", "unpriced_calls", "input_tokens", "output_tokens", "cached_tokens", "cost_nanos", "saved_nanos") values
('2026-12-25', 'cron', 'ollama/qwen3:8b', 'main', 1, 1, 9000, 700, 0, 0, 0),
('2026-12-25', 'main', 'claude-sonnet-4-5', 'main', 1, 0, 13547, 1916, 9482, 43779600, 25601400),
('2026-12-21', 'cron', 'gpt-4o-mini', 'main', 1, 0, 13444, 618, 0, 2387400, 0),
('2026-12-18', 'main', 'claude-sonnet-4-5', 'main', 1, 0, 33309, 1631, 23316, 61438800, 62953200),
('2026-12-15', 'main', 'claude-sonnet-4-5', 'main', 1, 0, 5402, 258, 3781, 9867300, 10208700),
('2026-12-12', 'main', 'claude-sonnet-4-5', 'main', 1, 0, 40401, 2176, 28280, 77487000, 76356000),
('2026-12-10', 'main', 'claude-sonnet-4-5', 'main', 1, 0, 50931, 2835, 35651, 99060300, 96257700),
('2026-12-08', 'cron', 'gpt-4o-mini', 'main', 1, 0, 13788, 2397, 0, 3506400, 0),
('2026-12-05', 'main', 'claude-sonnet-4-5', 'main', 1, 0, 6421, 262, 4494, 11059200, 12133800),
('2026-12-02', 'main', 'claude-sonnet-4-5', 'main', 1, 0, 27864, 1547, 19504, 54136200, 52660800),
('2026-11-30', 'cron', 'gpt-4o-mini', 'main', 1, 0, 38324, 2265, 0, 7107600, 0),
('2026-11-27', 'main', 'claude-sonnet-4-5', 'main', 1, 0, 44434, 2791, 31103, 91188900, 83978100);
insert into "imports" ("id", "path", "kind", "format", "state", "added", "updated", "skipped", "warnings", "new_contacts", "newest_at", "started_at", "finished_at", "reasons", "reading", "identity", "position") values
(1, 'phone.vcf', 'contacts', 'vcard', 'done', 1, 0, 0, 0, 0, NULL, '2026-12-25T11:57:55Z', '2026-12-25T11:57:55Z', '{}', '{"details": {"encoding": "utf-8"}, "columns": {}}', 'df6ee37b7df4964cefa2cd7c4e7d4879c73f1dda1c7d723647d85afb5edf4b56', 1);
insert into "_import_keys" ("key", "import_id", "row_id") values
(X'1BFEE0F2AE46CD03C007BBDC', 1, NULL),
(X'3FF26DDC28F171557FCD45AD', 1, 13),
(X'4977D768BC33CAB724888434', 1, NULL),
(X'54F8A609ECB8B9E852F6C094', 1, 13),
(X'C0B09BA8F81A404305EFD1A9', 1, NULL),
(X'E4B88C468A5987BC849A0E78', 1, NULL);
insert into "_bookmarks" ("path", "version", "format", "state") values
('/imported/phone.vcf', '[79, 1798199873937364296]', 'vcard', '{}');
insert into "_journal" ("seq", "name", "action", "table_name", "row_id", "before", "after") values
(1, 'reflection 1', 'insert', 'memories', 34, NULL, 'cdd28f3e3fac8e69'),
(2, 'reflection 1', 'insert', 'memories', 35, NULL, '4e88f38d22f7ea85'),
(3, 'reflection 1', 'insert', 'tasks', 1, NULL, '2bd6730f17367c53'),
(4, 'reflection 1', 'insert', 'suggestions', 1, NULL, 'b33764b4f3089913'),
(5, 'merge 11', 'update', 'contact_emails', 11, '{"contact_id": 11}', '{"contact_id": 10}'),
(6, 'merge 11', 'update', 'contact_tags', 14, '{"contact_id": 11}', '{"contact_id": 10}'),
(7, 'merge 11', 'update', 'contact_tags', 13, '{"contact_id": 11}', '{"contact_id": 10}'),
(8, 'merge 11', 'update', 'interactions', 65, '{"contact_id": 11}', '{"contact_id": 10}'),
(9, 'merge 11', 'update', 'contacts', 10, '{"extra": "{}"}', '{"extra": "{\"name of contact 11\": \"Callum Reyes\", \"company of contact 11\": \"Stovepipe Coffee\", \"location of contact 11\": \"Portland, OR\"}"}'),
(10, 'merge 11', 'delete', 'contacts', 11, '{"id": 11, "name": "Callum Reyes", "company": "Stovepipe Coffee", "title": null, "location": "Portland, OR", "address": null, "birthday": null, "keep_in_touch_days": null, "snoozed_until": null, "relationship_strength": 5, "notes": null, "extra": "{}", "uid": "agentmem-853d01e23b883dded7d344e7", "agent": "main", "created_at": "2026-12-25T11:57:51Z", "updated_at": "2026-12-25T11:57:51Z"}', NULL),
(11, 'import 1', 'insert', 'contacts', 13, NULL, '09032d47834e0873'),
(12, 'import 1', 'insert', 'contact_phones', 1, NULL, '800dbc67202cbe02');
insert into "reflections" ("id", "created_at", "agent", "messages", "commits", "kept", "dropped", "reasons", "suggested", "set_aside", "undone_at") values
(1, '2026-12-25T11:57:52Z', 'main', 3, 0, 1, 1, '{"only the assistant said it": 1}', 1, 0, NULL);
insert into "_reflection_cursors" ("lane", "message_id", "settled_proposal") values
('', 33, 0);
insert into "suggestions" ("id", "title", "body", "created_at", "key", "proposed_at") values
(1, 'Give IMAP a longer time-out', 'It has timed out four times.', '2026-12-25T11:57:52Z', 'suggestion-9bd2807ee8d0991c', NULL);
insert into "shares" ("id", "query", "params", "note", "salt", "created_at", "expires_at", "revoked_at") values
(1, 'contacts_by_tags', '{"tags": "investor"}', NULL, '0709a3cd937b4e59', '2026-12-25T11:57:53Z', '2027-01-01T11:57:53Z', NULL);
delete from sqlite_sequence;
insert into "sqlite_sequence" (rowid, "name", "seq") values
(1, 'contacts', 13),
(2, 'tags', 9),
(3, 'contact_tags', 15),
(4, 'contact_emails', 12),
(5, 'interactions', 68),
(6, '_memory_vectors', 61),
(7, 'memories', 38),
(8, 'reflections', 1),
(9, 'tasks', 9),
(10, 'suggestions', 1),
(11, 'content_items', 5),
(12, 'content_topics', 3),
(13, 'api_calls', 177),
(14, 'shares', 1),
(15, 'imports', 1),
(16, 'contact_phones', 1);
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
CREATE TRIGGER _reindex_contact_run instead of insert on _reindex_contact begin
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
CREATE TRIGGER memories_leave_journal after delete on memories begin
  delete from _journal where row_id = old.id and action = 'update'
    and table_name in ('memories', 'memory_errors', 'memory_procedures');
end;
CREATE INDEX tasks_by_creation on tasks (created_at, title);
CREATE INDEX _memory_index_private on _memory_index (private_to, memory_id)
  where private_to is not null;
commit;
