"""Pure functions on text: folding, quoting, times, tags, redaction and JSON."""
