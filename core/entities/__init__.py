"""Named things that tie items, documents and observations together."""
