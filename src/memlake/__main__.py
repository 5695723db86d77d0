"""`python -m memlake`."""

from memlake.cli import main

if __name__ == "__main__":
    main()
