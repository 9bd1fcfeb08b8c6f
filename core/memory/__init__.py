"""What the team already knows: search, related items, knowledge and observations."""
