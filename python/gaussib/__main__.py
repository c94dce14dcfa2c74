import sys

from gaussib.cli import main

sys.exit(main())
