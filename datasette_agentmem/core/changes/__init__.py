"""Recording what a write did, for previews, staleness checks and undo."""
