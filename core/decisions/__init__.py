"""What people do to items, and how it is taken back."""
