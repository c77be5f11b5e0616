queries:
  content_published:
    title: What went out
    description: Uploads per channel in a month, such as 2026-03, March or last month.
  content_stuck:
    title: Stuck content
    description: Unfinished items that have been at the same status for some days.
  uncovered_topics:
    title: Topics not covered yet
    description: Topics that no uploaded item covers, on one channel or on any.
filters:
  content_published:
    month: {blank: this month}
  content_stuck:
    days: {label: Days without moving, blank: 7}
tables:
  content_items:
    description: Videos, posts and other pieces, from planned to uploaded.
    label_column: title
    sort_desc: id
    facets: [status, channel]
  content_topics:
    description: Topics that should be covered.
    label_column: topic
links:
  content_published: {channel: "/agentmem/content_items?channel={channel}"}
  content_stuck: {title: "/agentmem/content_items/{id}"}
  uncovered_topics: {topic: "/agentmem/content_items?topic={topic}"}
lists: {media_paths: ", "}
