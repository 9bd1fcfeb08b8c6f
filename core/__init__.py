"""The engine. `desk.Desk` is its front door."""
