from io import StringIO
from zipfile import ZipFile

from django.core.management import call_command


def run(*arguments):
    """Returns all that the command printed."""
    said = StringIO()
    call_command(*map(str, arguments), stdout=said, stderr=said)
    return said.getvalue()


def restore(path, *flags):
    """Other tests' sites may still be connected."""
    return run("restore", path, "--yes", "--ignore-connections", *flags)


def members(path):
    with ZipFile(path) as file:
        return {name: file.read(name) for name in file.namelist()}


def write_zip(path, contents):
    with ZipFile(path, "w") as file:
        for name, content in contents.items():
            file.writestr(name, content)
    return path
