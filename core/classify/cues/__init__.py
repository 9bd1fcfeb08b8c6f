"""What a profile alone says about an item, before anything is learned."""
