"""What fetches tickets from elsewhere: commands that run on a schedule."""
