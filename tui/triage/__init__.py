"""The main screen: the list of items, the detail pane, and all that can be done from them."""
