"""What fetches tickets from elsewhere and writes back: connections, and scheduled commands."""
