"""Reuses an earlier result for the very same request."""
