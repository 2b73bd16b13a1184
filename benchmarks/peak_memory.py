"""manage.py, which then prints its peak resident memory in KiB. getrusage would count its parent's too."""

import re
import sys
from pathlib import Path

from django.core.management import execute_from_command_line

if __name__ == "__main__":
    execute_from_command_line(sys.argv)
    print(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])
