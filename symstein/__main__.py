"""`python -m symstein` is the `symstein` command."""

import sys

from symstein.cli.main import main

sys.exit(main())
