import readingsite  # noqa: F401 (It makes old import paths work.)
