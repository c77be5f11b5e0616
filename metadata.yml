# Serve the store with:  datasette -m metadata.yml --root
# The plugin loads its own copy of this file too, so another Datasette needs only "plugins".

title: Agent memory

plugins:
  datasette-agentmem:
    # The home folder is $AGENTMEM_HOME or ~/.agentmem, unless "home" names another.
    private: true

databases:
  agentmem:
    description: What your agents know, who you know, and what the models cost.

    queries:
      cold_contacts:
        title: Who has gone cold
        description: >-
          People with no past interaction within days_threshold days (60 if blank), closest first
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
      contact_search:
        title: Find a contact
        description: People whose name, address, company, place, tags or notes have these words.
      daily_costs:
        title: Daily costs
        description: >-
          Dollars spent on each of your last days (30 if blank), by session type. Unpriced calls
          are counted, but add nothing to the total.

    tables:
      memories:
        description: Everything the agents have remembered.
        label_column: text
        sort_desc: id
        fts_table: memories_fts
        fts_pk: id
        facets: [kind, category, agent]
        columns:
          importance: From 1 (trivial) to 10 (vital).
          agent: Who wrote it.
          occurred_at: When it happened or became true, in UTC.
        column_types: {text: textarea}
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
