"""The watched inbox folder."""
