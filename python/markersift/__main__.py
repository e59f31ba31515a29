"""The `markersift` command."""

import sys

from . import _core


def main() -> int:
    """Runs the command line, and returns its exit status."""
    return _core.main(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
