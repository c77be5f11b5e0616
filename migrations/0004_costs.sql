-- Model calls, and their totals by the owner's local day.

create table api_calls (
  id integer primary key autoincrement,
  occurred_at text not null default (strftime('%Y-%m-%dT%H:%M:%SZ', 'now'))
    constraint "occurred_at is a UTC time like 2026-03-01T20:30:00Z"
    check (occurred_at is strftime('%Y-%m-%dT%H:%M:%SZ', occurred_at, '+0 days')),
  model text not null check (trim(model) != ''),
  session_type text not null default 'main' check (trim(session_type) != ''),
  input_tokens integer not null default 0 check (input_tokens >= 0),
  output_tokens integer not null default 0 check (output_tokens >= 0),
  cached_tokens integer not null default 0 check (cached_tokens >= 0),
  -- Billionths of a dollar. Null is unpriced, which is not the same as free.
  cost_nanos integer check (cost_nanos >= 0),
  agent text not null default 'owner'
) strict;

create index api_calls_by_time on api_calls (occurred_at);

create table _cost_days (
  day text not null,
  session_type text not null,
  calls integer not null,
  unpriced_calls integer not null,
  input_tokens integer not null,
  output_tokens integer not null,
  cached_tokens integer not null,
  cost_nanos integer not null,
  primary key (day desc, session_type)
) strict, without rowid;

-- Inserting here adds a call to its day, or takes it off when sign is -1.
create view _count_call (
  sign, occurred_at, session_type, input_tokens, output_tokens, cached_tokens, cost_nanos
) as select null, null, null, null, null, null, null where false;

create trigger _count_call_run instead of insert on _count_call begin
  insert into _cost_days (
    day, session_type, calls, unpriced_calls, input_tokens, output_tokens, cached_tokens, cost_nanos
  ) values (
    date(new.occurred_at, (
      select seconds || ' seconds' from _zone_offsets
      where starts_at <= new.occurred_at order by starts_at desc limit 1
    )),
    new.session_type,
    new.sign,
    new.sign * (new.cost_nanos is null),
    new.sign * new.input_tokens,
    new.sign * new.output_tokens,
    new.sign * new.cached_tokens,
    new.sign * coalesce(new.cost_nanos, 0)
  )
  on conflict (day, session_type) do update set
    calls = calls + excluded.calls,
    unpriced_calls = unpriced_calls + excluded.unpriced_calls,
    input_tokens = input_tokens + excluded.input_tokens,
    output_tokens = output_tokens + excluded.output_tokens,
    cached_tokens = cached_tokens + excluded.cached_tokens,
    cost_nanos = cost_nanos + excluded.cost_nanos;
end;

create trigger _cost_days_emptied after update on _cost_days when new.calls = 0 begin
  delete from _cost_days where day = new.day and session_type = new.session_type;
end;

create trigger api_calls_inserted after insert on api_calls begin
  insert into _count_call values (1, new.occurred_at, new.session_type,
    new.input_tokens, new.output_tokens, new.cached_tokens, new.cost_nanos);
end;

create trigger api_calls_updated after update on api_calls begin
  insert into _count_call values (-1, old.occurred_at, old.session_type,
    old.input_tokens, old.output_tokens, old.cached_tokens, old.cost_nanos);
  insert into _count_call values (1, new.occurred_at, new.session_type,
    new.input_tokens, new.output_tokens, new.cached_tokens, new.cost_nanos);
end;

create trigger api_calls_deleted after delete on api_calls begin
  insert into _count_call values (-1, old.occurred_at, old.session_type,
    old.input_tokens, old.output_tokens, old.cached_tokens, old.cost_nanos);
end;

create trigger _cost_days_rezoned after update on _state when new.key = 'timezone' begin
  delete from _cost_days;
  insert into _count_call
  select 1, occurred_at, session_type, input_tokens, output_tokens, cached_tokens, cost_nanos
  from api_calls;
end;
