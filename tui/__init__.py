"""The console. Screens turn keys into core operations and draw the result."""

import os

# Textual reads this once, on import. Its 100 ms default makes escape lag, and merges it with
# whatever is typed next.
os.environ.setdefault("ESCDELAY", "25")
