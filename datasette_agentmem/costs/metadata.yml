queries:
  daily_costs:
    title: Daily costs
    description: >-
      Dollars spent each day, by session type. Unpriced calls are counted, but add nothing to the
      total.
  costs_by:
    title: Where the money went
    description: Spending and cache savings, by model, day, month, agent, session type or task.
  budget_status:
    title: Budgets
    description: Spending against each budget. Set one with `agentmem costs budget set`.
filters:
  daily_costs:
    days: {label: Days back, blank: 30}
  costs_by:
    days: {label: Days back, blank: 30}
    by: {label: Grouped by, blank: model}
tables:
  api_calls:
    description: Calls to models, and what each cost.
    sort_desc: occurred_at
    facets: [session_type, model, agent]
    columns:
      occurred_at: In UTC.
      cost_nanos: Stored as billionths of a dollar, and shown as dollars.
      input_tokens: Includes the tokens read from and written to the cache.
      web_searches: Searches that the provider ran, and charges for.
      saved_nanos: What prompt caching saved on this call.
  model_prices:
    description: >-
      Your own prices for a million tokens, stored as billionths of a dollar. Set them with
      `agentmem costs price`.
  budgets:
    description: Daily and monthly limits. Set them with `agentmem costs budget set`.
links:
  daily_costs: {date: "/-/agentmem/costs?by=session_type"}
  costs_by: {name: /-/agentmem/costs}
  budget_status: {period: /-/agentmem/costs}
  heartbeat.budgets: {title: /-/agentmem/costs}
table_pages:
  api_calls: [/costs, Chart the costs]
