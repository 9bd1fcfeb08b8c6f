"""What feeds intake unattended: the watched inbox folder, and scheduled sources."""
