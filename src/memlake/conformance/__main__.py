"""`python -m memlake.conformance`, which runs without memlake's dependencies."""

import sys

from memlake.conformance.command import main

if __name__ == "__main__":
    sys.exit(main(prog="python -m memlake.conformance"))
