"""Built-in profiles, as TOML."""
