"""How well the classifier is doing, and which cues to change."""
