with items as materialized (
  select fold(topic) as key, topic, channel, status from content_items
  where topic is not null and (:channel = '' or channel = :channel)
),
noted as (
  select topic, channel from content_topics where :channel = '' or channel in ('', :channel)
),
wanted as (
  select cast(value as text) as topic, '' as channel from json_each(nullif(:candidates, ''))
  union all
  select topic, channel from noted where :candidates = ''
  union all
  select topic, '' from items where :candidates = '' and status != 'uploaded'
    and key not in (select fold(topic) from noted)
)
select min(wanted.topic) as topic, nullif(wanted.channel, '') as channel, case
    when sum(status = 'rendered') then 'rendered'
    when sum(status = 'scripted') then 'scripted'
    when sum(status = 'planned') then 'planned'
    else 'not started'
  end as progress
from wanted left join items
  on key = fold(wanted.topic) and (wanted.channel = '' or items.channel = wanted.channel)
group by fold(wanted.topic), wanted.channel
having not total(status = 'uploaded')
order by progress != 'not started', fold(wanted.topic), wanted.channel
limit cast(coalesce(nullif(:limit, ''), -1) as integer)
