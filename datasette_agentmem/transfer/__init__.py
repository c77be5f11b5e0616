"""Moving data in and out: imports, and the portable export."""
