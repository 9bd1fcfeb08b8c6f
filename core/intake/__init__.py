"""From files to items: readers, identity and batches."""
