"""From a decision to the write that the tracker has confirmed."""
