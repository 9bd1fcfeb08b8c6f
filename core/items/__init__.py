"""Finding items, and the lifecycle that alone changes them."""
