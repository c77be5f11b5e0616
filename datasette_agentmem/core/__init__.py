"""The spine that every subject shares: operations, the gate, storage, time and errors."""
