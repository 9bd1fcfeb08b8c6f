"""Who does which step, in what order, and what passes a step."""
