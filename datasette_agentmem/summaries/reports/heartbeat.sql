with most (n) as (select cast(coalesce(nullif(:limit, ''), 10) as integer)),
-- `place` orders the sections, and `rank` orders the rows within a section. A part that returns
-- only its first n rows reports its full count in `total`.
everything (place, section, id, title, status, priority, skill, note, at, rank, total) as (
{parts}
),
numbered as (
  select *, coalesce(total, count(*) over (partition by place)) as counted,
    row_number() over (partition by place order by priority, rank, id, title) as number
  from everything
)
select section, id, title, status, priority, skill, note, at, counted as total
from numbered
where number <= (select n from most)
order by place, number
