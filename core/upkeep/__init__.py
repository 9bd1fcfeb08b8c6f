"""Looking after a workspace: backup, export, checks and repairs, and purge."""
