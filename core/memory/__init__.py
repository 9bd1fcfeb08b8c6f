"""What the team has seen and learned: one index over items, knowledge and observations."""
