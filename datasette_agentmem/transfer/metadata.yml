tables:
  imports:
    description: Files that have been imported. `agentmem imports undo ID` takes one back.
    label_column: path
    sort_desc: id
