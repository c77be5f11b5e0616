"""The tools that a model sees, and the Model Context Protocol server that offers them."""
