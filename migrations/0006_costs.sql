-- Model calls, the owner's prices and budgets, and totals by the owner's local day.

create table api_calls (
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

create index api_calls_by_time on api_calls (occurred_at);
create index api_calls_by_task on api_calls (task_id) where task_id is not null;
create index api_calls_unpriced on api_calls (model) where cost_nanos is null;
create unique index api_calls_by_call_id on api_calls (call_id, model collate nocase)
  where call_id is not null;

create table model_prices (
  -- A model's name, in which * stands for anything.
  model text primary key collate nocase check (trim(model) != ''),
  -- Each is for a million tokens. Where a cache price is null, the input price applies.
  input_nanos integer not null check (input_nanos >= 0),
  output_nanos integer not null check (output_nanos >= 0),
  cached_nanos integer check (cached_nanos >= 0),
  cache_write_nanos integer check (cache_write_nanos >= 0)
) strict;

create table budgets (
  period text not null check (period in ('day', 'month')),
  -- '*' is all of them together.
  agent text not null default '*',
  limit_nanos integer not null check (limit_nanos >= 0),
  primary key (period, agent)
) strict;

create table _cost_days (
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

-- Inserting here adds a call to its day, or takes it off when sign is -1.
create view _count_call (
  sign, occurred_at, session_type, model, agent,
  input_tokens, output_tokens, cached_tokens, cost_nanos, saved_nanos
) as select null, null, null, null, null, null, null, null, null, null where false;

create trigger _count_call_run instead of insert on _count_call begin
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

create trigger _cost_days_emptied after update on _cost_days when new.calls = 0 begin
  delete from _cost_days
  where (day, session_type, model, agent) = (new.day, new.session_type, new.model, new.agent);
end;

create trigger api_calls_inserted after insert on api_calls begin
  insert into _count_call values (1, new.occurred_at, new.session_type, new.model, new.agent,
    new.input_tokens, new.output_tokens, new.cached_tokens, new.cost_nanos, new.saved_nanos);
end;

create trigger api_calls_updated after update on api_calls begin
  insert into _count_call values (-1, old.occurred_at, old.session_type, old.model, old.agent,
    old.input_tokens, old.output_tokens, old.cached_tokens, old.cost_nanos, old.saved_nanos);
  insert into _count_call values (1, new.occurred_at, new.session_type, new.model, new.agent,
    new.input_tokens, new.output_tokens, new.cached_tokens, new.cost_nanos, new.saved_nanos);
end;

create trigger api_calls_deleted after delete on api_calls begin
  insert into _count_call values (-1, old.occurred_at, old.session_type, old.model, old.agent,
    old.input_tokens, old.output_tokens, old.cached_tokens, old.cost_nanos, old.saved_nanos);
end;

create trigger _cost_days_rezoned after update on _state when new.key = 'timezone' begin
  delete from _cost_days;
  insert into _count_call
  select 1, occurred_at, session_type, model, agent,
    input_tokens, output_tokens, cached_tokens, cost_nanos, saved_nanos
  from api_calls;
end;
