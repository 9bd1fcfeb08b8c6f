"""From files to items: readers, identity, batches and the inbox."""
