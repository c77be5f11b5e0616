"""The web pages. They are rendered on the server, and only the graph needs JavaScript."""
