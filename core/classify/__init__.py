"""Suggests a type and an owner, and learns from people's decisions."""
