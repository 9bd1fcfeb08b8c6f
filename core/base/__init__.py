"""What every floor uses: errors, safe text, times, progress, TOML and atomic files."""
