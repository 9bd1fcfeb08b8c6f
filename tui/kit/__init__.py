"""The console's own toolkit: actions, jobs, dialogs, editing and widgets."""
