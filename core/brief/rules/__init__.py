"""Writes a brief by rules, with no language model."""
