import sys

from readingsite.old_names import OldNameFinder

__version__ = "0.2.0"

sys.meta_path.insert(0, OldNameFinder())
