"""Runs accepted items under bounds and closes them with evidence."""
