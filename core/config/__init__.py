"""Every settings table, the profiles, and the creation of a workspace."""
