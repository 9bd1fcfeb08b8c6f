"""The console. Screens turn keys into core operations and draw the result."""

import os

# Textual reads these once, on import. Its 100 ms makes escape lag, and merges it with whatever is
# typed next. At 60 frames a second, a change that just misses a frame waits 16 ms for another.
os.environ.setdefault("ESCDELAY", "25")
os.environ.setdefault("TEXTUAL_FPS", "240")
