-- Searches that the provider ran during a call. They are paid for apart from its tokens.
-- Null for none, as undo would take a 0 for a change to the rows that are already here.
alter table api_calls add column web_searches integer check (web_searches >= 0);

-- Claude Code's transcripts are read again, for their searches, advisors and running totals.
delete from _bookmarks where format = 'claude-code';
