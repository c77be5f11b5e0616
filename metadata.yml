# Serve the store with:  datasette -m metadata.yml --root
# The plugin loads its own copy of this file too, so another Datasette needs only "plugins".

title: Agent memory

plugins:
  datasette-agentmem:
    # The home folder is $AGENTMEM_HOME or ~/.agentmem, unless "home" names another.
    private: true

databases:
  agentmem:
    description: What your agents know and have to do, who you know, and what the models cost.

    queries:
      cold_contacts:
        title: Who has gone cold
        description: >-
          People with no past interaction within days_threshold days (if blank, their own
          interval or 60), closest first
          and then longest silent. Narrow it by location, or by tags separated by commas.
      contact_history:
        title: Contact history
        description: >-
          The latest interactions (20 if limit is blank) with the person who has this address or
          id. With neither, everyone's.
      contacts_by_tags:
        title: Contacts by tag
        description: >-
          People who have all of these tags, separated by commas. Narrow it by location, or to
          those not in touch within days_threshold days.
      recent_contacts:
        title: Who has been in touch
        description: People with an interaction in the last days_threshold days (30 if blank).
      contact_search:
        title: Find a contact
        description: People whose name, address, company, place, tags or notes have these words.
      daily_costs:
        title: Daily costs
        description: >-
          Dollars spent on each of your last days (30 if blank), by session type. Unpriced calls
          are counted, but add nothing to the total.
      costs_by:
        title: Where the money went
        description: >-
          Spending and cache savings in the last days (30 if blank), by model (if blank), day,
          month, agent, session_type or task.
      budget_status:
        title: Budgets
        description: How each budget stands. Set one with `agentmem costs budget set`.
      heartbeat:
        title: Heartbeat
        description: >-
          What to do next: tasks, proposals decided in the last days (3 if blank), health checks
          and budgets. Each section shows up to limit rows (10 if blank).
      task_queue:
        title: Task queue
        description: Unfinished tasks in the order of work, and why any is not ready.
      system_health:
        title: System health
        description: Each check's last report. One that has missed two turns is silent.
      content_published:
        title: What went out
        description: Uploads per channel in a month, written as 2026-03 (this one if blank).
      content_stuck:
        title: Stuck content
        description: Unfinished items that have not moved for some days (7 if blank).
      uncovered_topics:
        title: Topics not covered yet
        description: Topics on which nothing has been uploaded, to one channel or to any.
      facts_about:
        title: Facts over time
        description: Every triple with this name as subject or object, and when each held.
      facts_to_recheck:
        title: Facts due for a re-check
        description: Facts whose confidence has decayed under below_percent (50 if blank).
      similar_memories:
        title: Near matches
        description: >-
          Pairs to merge or dismiss, with `agentmem memory similar`. Those marked as a conflict
          differ in a negation or a number.
      recent_episodes:
        title: What happened lately
        description: The episodes of the last days (14 if blank), for one project or all.
      active_projects:
        title: Active projects
        description: Projects that are active or blocked, by priority.
      open_errors:
        title: Open errors
        description: Unresolved errors seen at least min_count times (1 if blank), most frequent first.

    tables:
      memories:
        description: >-
          Everything the agents have remembered, of every kind, history included. Each kind also
          has a view of its own.
        label_column: text
        sort_desc: id
        fts_table: memories_fts
        fts_pk: id
        facets: [kind, category, agent]
        columns:
          importance: From 1 (trivial) to 10 (vital).
          agent: Who wrote it.
          private: 1 if only its agent and you can see it.
          confidence: As it stood at confirmed_at. The facts view shows it after decay.
          occurred_at: When it happened or became true, in UTC.
        column_types: {text: textarea}
      facts:
        <<: &searchable {fts_table: memories_fts, fts_pk: id, sort_desc: id}
        description: What is known, with today's confidence, and whether it still holds.
        facets: [status, category]
      episodes:
        <<: *searchable
        description: What happened. One with a period is a summary of older ones.
      procedures:
        <<: *searchable
        description: How to do things, and how often that has worked.
      insights:
        <<: *searchable
        description: Conclusions, with the ids of the memories that support them.
      errors:
        <<: *searchable
        description: What has gone wrong, counted by type and agent.
        facets: [status]
      projects:
        <<: *searchable
        description: Projects, their priority (1 goes first) and what blocks them.
        facets: [status]
      entities:
        <<: *searchable
        description: People, agents and services, and their other names.
      messages:
        <<: *searchable
        description: Conversation turns, as they were said.
      single_valued_predicates:
        description: >-
          A subject has one value at a time for these, so a new one supersedes the old. Add or
          delete rows to change the list.
      half_lives:
        description: >-
          The days in which a fact's confidence halves, by category. * is every other category, and
          a blank never decays. Edit the rows to change them.
      memory_history:
        description: Who reinforced or changed each memory, and what it said before.
        sort_desc: id
      memory_triples: &details
        description: One kind's own fields. Its view shows them beside the common ones.
        hidden: true
      memory_episodes: *details
      memory_procedures: *details
      memory_errors: *details
      memory_projects: *details
      memory_entities: *details
      memory_messages: *details
      procedure_runs:
        description: Each time a procedure was followed, and whether it worked.
      contacts:
        description: The people you know.
        label_column: name
        fts_table: contacts_fts
        fts_pk: id
        facets: [relationship_strength, location]
        columns:
          relationship_strength: From 1 (distant) to 10 (close).
          agent: Who added them.
        column_types: {notes: textarea}
      contact_emails:
        description: Contacts' email addresses. A contact has any number of them.
        label_column: email
      contact_phones:
        description: Contacts' phone numbers, as they were written and in international form.
      place_aliases:
        description: Other names for places, so that SF finds San Francisco. Add your own.
      imports:
        description: Files that have been imported. `agentmem imports undo ID` takes one back.
        label_column: path
        sort_desc: id
      tags:
        description: Labels for groups of contacts. Case and a plural s make no difference.
        label_column: name
      contact_tags:
        description: Which contact has which tag.
        facets: [tag_id]
      interactions:
        description: Emails, meetings, calls and messages. One in the future does not count yet.
        label_column: subject
        sort_desc: occurred_at
        facets: [type]
        columns:
          occurred_at: In UTC.
        column_types: {summary: textarea}
      api_calls:
        description: Calls to models, and what each cost.
        sort_desc: occurred_at
        facets: [session_type, model, agent]
        columns:
          occurred_at: In UTC.
          cost_nanos: Stored as billionths of a dollar, and shown as dollars.
          input_tokens: Includes the tokens read from and written to the cache.
          saved_nanos: What the cache saved.
      model_prices:
        description: >-
          Your own prices for a million tokens, stored as billionths of a dollar. Set them with
          `agentmem costs price`.
      budgets:
        description: Daily and monthly limits. Set them with `agentmem costs budget set`.
      tasks:
        description: The agents' to-do list, and the workers' queue.
        label_column: title
        sort_desc: id
        facets: [status, type, project]
        columns:
          priority: From 1, which goes first, to 10.
          agent: Who added it.
        column_types: {payload: json, result: json}
      actions:
        description: Tasks, without their payloads and leases.
        sort_desc: id
        facets: [status, skill]
      task_dependencies:
        description: Which task waits for which.
      health_checks:
        description: The last report of each check. The query System health also shows silence.
      content_items:
        description: Videos, posts and other pieces, from planned to uploaded.
        label_column: title
        sort_desc: id
        facets: [status, channel]
      content_topics:
        description: Topics that should be covered.
        label_column: topic
      shares:
        description: Links to canned queries. Manage them under Queries in the menu.
        label_column: query
        sort_desc: id
      reflections:
        description: Each cycle of reflection. `agentmem reflections undo ID` takes one back.
        sort_desc: id
        column_types: {reasons: json}
      suggestions:
        description: What reflection has suggested. Each is also a task.
        label_column: title
        sort_desc: id
      github_issues:
        description: Suggestions that you approved for GitHub. One with no url is not filed yet.
        label_column: title
      agents:
        description: The agents, and the subjects each may read or write. Tokens are kept elsewhere.
      policies:
        description: Your rules for what an agent may do at once, must ask for, or may not do.
      proposals:
        description: Writes that asked for your approval, and what became of them.
        label_column: id
        sort_desc: number
        facets: [state, agent]
        column_types: {effect: json, args: json}
      audit_log:
        description: >-
          Every write through an operation: who, what, when and which ids. It can only be added
          to. Repairs made in Datasette or a SQLite shell are not listed.
        sort_desc: id
        facets: [actor, operation, event]
      findings:
        description: Table sprawl that the monitor has noticed in the agents' scratch databases.
        label_column: message
        facets: [agent, kind]
      schema_migrations:
        description: The migrations that have been applied to this file.
        hidden: true
