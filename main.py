"""`python main.py` is the same as `stepmeans`."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parent / "app"))
    from stepmeans.launch import main

    main()
