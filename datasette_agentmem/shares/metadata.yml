tables:
  shares:
    description: Links to canned queries. Manage them under Queries in the menu.
    label_column: query
    sort_desc: id
table_pages:
  shares: [/queries, Manage shared links]
