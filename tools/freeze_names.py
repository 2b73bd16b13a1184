"""Lists all that a program can depend on in a checkout, one name a line, for tests/promises to hold us to.

python tools/freeze_names.py CHECKOUT > tests/promises/releases/FORMAT/names.txt
"""

import argparse
import inspect
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

import django
from django.apps import apps
from django.core.management import get_commands, load_command_class
from django.urls import URLResolver, get_resolver

PACKAGES = ["readingsite", "articles", "coupons", "redpackets"]
# Only a framework calls these classes' methods, so only the classes themselves are promised.
HOOK_CLASSES = {"BaseModelAdmin", "BaseForm", "BaseSerializer", "BaseCommand", "AppConfig", "ListFilter"}


def arguments(function: Any) -> str:
    """The signature without its types and defaults, as in `(reward, *, by, reason=...)`."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # A class whose constructor is written in C.
        return ""
    bare = [
        p.replace(annotation=p.empty, default=p.empty if p.default is p.empty else ...) for p in parameters
    ]
    return str(inspect.Signature(bare)).replace("Ellipsis", "...")


def members(kind: type) -> dict[str, Any]:
    """What the project's own code put in the class. A field is None."""
    if HOOK_CLASSES & {base.__name__ for base in kind.__mro__}:
        return {}
    found = dict.fromkeys([*getattr(kind, "_fields", ()), *getattr(kind, "__members__", ())])
    found |= dict.fromkeys(field.name for field in (fields(kind) if is_dataclass(kind) else ()))
    found |= dict.fromkeys(field.name for field in getattr(getattr(kind, "_meta", None), "local_fields", ()))
    for name, value in vars(kind).items():
        if isinstance(value, property | cached_property):
            found[name] = None
        elif inspect.isroutine(method := getattr(kind, name, None)) and _is_ours(method):
            found[name] = method
    return {name: value for name, value in found.items() if not name.startswith("_")}


def _is_ours(thing: Any) -> bool:
    return (getattr(thing, "__module__", None) or "").partition(".")[0] in PACKAGES


def python_names(root: Path) -> Iterator[str]:
    for path in (path for package in PACKAGES for path in (root / package).rglob("*.py")):
        if "migrations" in path.parts:
            continue
        module = ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
        yield f"python {module}"
        for name, thing in vars(import_module(module)).items():
            if name.startswith("_") or not callable(thing) or getattr(thing, "__module__", None) != module:
                continue
            plain = not inspect.isclass(thing) or is_dataclass(thing) or hasattr(thing, "_fields")
            plain = plain or "__init__" in vars(thing)
            yield f"python {module}:{name}{arguments(thing) if plain else ''}"
            for member, method in members(thing).items() if inspect.isclass(thing) else ():
                yield f"python {module}:{name}.{member}{arguments(method) if method else ''}"


def command_names() -> Iterator[str]:
    for name, app in get_commands().items():
        if app.partition(".")[0] in PACKAGES:
            yield f"command {name}"
            for action in load_command_class(app, name).create_parser("", name)._actions:
                yield from (f"command {name} {flag}" for flag in action.option_strings or [action.dest])


def setting_names(root: Path) -> Iterator[str]:
    source = (root / "readingsite/settings.py").read_text()
    yield from (
        f"setting {name}" for name in re.findall(r'(?:env\.\w+|environ\.get)\(\s*"([A-Z_]+)"', source)
    )


def route_names(resolver: Any, prefix: str = "", namespace: str = "") -> Iterator[str]:
    for entry in resolver.url_patterns:
        path = prefix + re.sub(r"\(\?P<\w+>[^)]*\)|<[^>]+>", "*", str(entry.pattern)).strip("^$")
        if isinstance(entry, URLResolver):
            yield from route_names(entry, path, f"{entry.namespace}:" if entry.namespace else namespace)
        else:
            yield f"route /{path}"
            if entry.name:
                yield f"route /{path} named {namespace}{entry.name}"


def api_names() -> Iterator[str]:
    from drf_spectacular.generators import SchemaGenerator  # It reads settings on import.

    schema = SchemaGenerator().get_schema(public=True)

    def body(holder: dict[str, Any]) -> dict[str, Any]:
        found = holder.get("content", {}).get("application/json", {}).get("schema", {})
        return schema["components"]["schemas"][found["$ref"].rpartition("/")[2]] if "$ref" in found else found

    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            route, taken = f"api {method.upper()} {path}", body(operation.get("requestBody", {}))
            yield f"{route} needs {' '.join(sorted(taken.get('required', [])))}".rstrip()
            yield from (f"{route} takes {name}" for name in taken.get("properties", {}))
            for status, answer in operation["responses"].items():
                yield from (f"{route} {status} has {name}" for name in body(answer).get("properties", {}))


def other_names(root: Path) -> set[str]:
    """All but the Python names, which may live on under an alias and so are looked up one by one."""
    models = {f"model {model._meta.label}" for model in apps.get_models() if _is_ours(model)}
    return {*models, *command_names(), *setting_names(root), *route_names(get_resolver()), *api_names()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    root = parser.parse_args().checkout.resolve()
    sys.path[0] = str(root)
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(READINGSITE_HOME=home, DJANGO_SETTINGS_MODULE="readingsite.settings")
        django.setup()
        print(*sorted(other_names(root) | set(python_names(root))), sep="\n")


if __name__ == "__main__":
    main()
