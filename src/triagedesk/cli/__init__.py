"""The command line: argument parsing and printing over the core."""

import os

# On a busy machine numpy's threads wait for each other, and make our small products ten times
# slower. It reads this once, as it is imported, which sqlite-utils does before `main` runs.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
