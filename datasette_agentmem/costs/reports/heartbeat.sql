select 8, 'budgets', null,
  iif(period = 'day', 'Daily', 'Monthly') || ' budget' || iif(agent = '*', '', ' of ' || agent),
  status, null, null,
  dollars(spent_usd) || ' of ' || dollars(limit_usd)
    || iif(unpriced_calls, ', and ' || unpriced_calls || ' unpriced', ''),
  null, remaining_usd, null
from ({budget_status})
