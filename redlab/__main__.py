from redlab.cli import main

raise SystemExit(main())
