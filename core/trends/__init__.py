"""What is new, growing or noisy, against its own usual rate."""
