"""The console. Screens turn keys into core operations and draw the result."""

import os

# Textual reads these once, on import. Its default delay of 100 ms makes escape lag, and merges it
# with the next key. At its default 60 frames a second, a change can wait 16 ms to be drawn.
os.environ.setdefault("ESCDELAY", "25")
os.environ.setdefault("TEXTUAL_FPS", "240")
