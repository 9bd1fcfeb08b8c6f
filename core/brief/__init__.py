"""Restates an item as structured work, and scores how ready it is."""
