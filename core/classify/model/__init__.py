"""The model that is fitted to people's decisions."""
