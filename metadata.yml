# Serve the store with:  datasette -m metadata.yml --root
# The plugin describes its own tables and queries, so another Datasette needs only "plugins".

title: Agent memory

plugins:
  datasette-agentmem:
    # The home folder is $AGENTMEM_HOME or ~/.agentmem, unless "home" names another.
    private: true

databases:
  agentmem:
    description: What your agents know and have to do, who you know, and what the models cost.

