"""What runs outside this process: commands, git and model providers, and trust in them."""
