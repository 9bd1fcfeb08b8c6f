"""The folder on disk: its paths, who may use it, and who is using it now."""
