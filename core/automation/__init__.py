"""Rules that decide and hooks that notify, both declared in the workspace."""
