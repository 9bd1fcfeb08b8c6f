"""Built-in themes, as TOML."""
