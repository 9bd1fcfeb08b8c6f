"""What all screens share: the app under them, their base classes, and how they decide."""
