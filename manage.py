#!/usr/bin/env python3
import os
from pathlib import Path

from readingsite.__main__ import main

if __name__ == "__main__":
    # Cron starts in another folder, and must still find this checkout's .env and data.
    os.environ.setdefault("READINGSITE_HOME", str(Path(__file__).resolve().parent))
    main()
