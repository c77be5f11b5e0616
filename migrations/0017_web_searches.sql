-- Searches that the provider ran during a call. They are paid for apart from its tokens.
alter table api_calls add column web_searches integer not null default 0 check (web_searches >= 0);

-- Claude Code's transcripts are read again, for their searches, advisors and running totals.
delete from _bookmarks where format = 'claude-code';
