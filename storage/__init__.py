"""The only SQL: one module per table family, with its typed records."""
