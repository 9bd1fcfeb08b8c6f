"""Takes an item through its plan, one task at a time."""
