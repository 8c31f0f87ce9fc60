"""`python -m tandem_cli`."""

from tandem_cli.main import main

raise SystemExit(main())
