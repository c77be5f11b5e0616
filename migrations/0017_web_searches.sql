-- Searches that the provider ran during a call. They are paid for apart from its tokens.
alter table api_calls add column web_searches integer not null default 0 check (web_searches >= 0);
