"""Each agent's own database: free to read, and changed only with the owner's approval."""
