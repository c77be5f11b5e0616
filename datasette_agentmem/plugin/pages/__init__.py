"""The pages for people. They are rendered here, and only the graph uses JavaScript."""
