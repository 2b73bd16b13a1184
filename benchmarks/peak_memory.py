"""manage.py, which then prints its peak resident memory in KiB. getrusage would count its parent's too."""

import re
from pathlib import Path

from readingsite.__main__ import main

if __name__ == "__main__":
    main()
    print(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])
