select 7, 'health', null, name || iif(count(*) over (partition by name) > 1, ' of ' || agent, ''),
  status, null, null, detail, checked_at, (status = 'ok') * 2 + (status = 'warning'), null
from ({system_health})
