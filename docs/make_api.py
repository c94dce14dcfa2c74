"""Writes docs/api.md from the package's signatures and docstrings: `python docs/make_api.py`."""

import importlib
import inspect
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

MODULES = ("gaussib", "gaussib.movies", "gaussib.retina", "gaussib.plot", "gaussib.sklearn")
BUILT_BY_USERS = (
    "Moments",
    "StateSpace",
    "Stationary",
    "RecursiveFilter",
    "LinearNonlinear",
    "GaussianBottleneck",
    "PredictiveBottleneck",
)
PAGE = Path(__file__).with_name("api.md")
OPENING = """# API

Information is in bits, and time is the first axis. `help()` on any name gives its arguments and
shapes in full. `python docs/make_api.py` writes this page.
"""


def signature(thing: Any) -> str:
    parameters = inspect.signature(thing).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in parameters if p.name not in ("self", "cls")]
    return str(inspect.Signature(bare))


def summary(thing: Any) -> str:
    return " ".join((inspect.getdoc(thing) or "").split("\n\n")[0].split())


def row(name: str, text: str) -> str:
    return f"| `{name}` | " + text.replace("|", "\\|") + " |"


def is_ours(thing: Any) -> bool:
    return getattr(thing, "__module__", "").startswith("gaussib")


def members(cls: type, listed: list[type]) -> Iterator[str]:
    """Those of the class and of its bases that have no section of their own."""
    inherited = {name for base in cls.__mro__[1:] if base in listed for name in dir(base)}
    names = [name for base in cls.__mro__ if is_ours(base) for name in vars(base)]
    fields = getattr(cls, "__dataclass_fields__", {})
    hidden = inherited | {name for name, field in fields.items() if not field.repr}
    for name in dict.fromkeys(names):
        if not name.startswith("_") and name not in hidden:
            member = getattr(cls, name)
            is_method = inspect.isfunction(member) or inspect.ismethod(member)
            if not is_method or is_ours(member):
                yield row(name + (signature(member) if is_method else ""), summary(member))


def class_section(cls: type, listed: list[type]) -> Iterator[str]:
    yield f"\n### {cls.__name__}\n"
    yield summary(cls)
    if bases := [base.__name__ for base in cls.__mro__[1:] if base in listed]:
        yield f"It has all that a `{bases[0]}` has."
    if fields := getattr(cls, "_fields", None):
        yield "\nA named tuple of " + ", ".join(f"`{field}`" for field in fields) + "."
        return
    rows = list(members(cls, listed))
    if cls.__name__ in BUILT_BY_USERS:
        rows.insert(0, row(cls.__name__ + signature(cls), "Makes one."))
    if rows:
        yield from ("", "| member | |", "| --- | --- |", *rows)


def section(module: ModuleType) -> Iterator[str]:
    public = [each for name, each in sorted(vars(module).items()) if not name.startswith("_")]
    things = [thing for thing in public if is_ours(thing) and callable(thing)]
    if module.__name__ != "gaussib":
        things = [thing for thing in things if thing.__name__ in module.__all__]
    classes = [thing for thing in things if isinstance(thing, type)]
    yield f"\n## {module.__name__}"
    if functions := [thing for thing in things if thing not in classes]:
        yield from ("", "| function | |", "| --- | --- |")
        yield from (row(f.__name__ + signature(f), summary(f)) for f in functions)
    for cls in classes:
        yield from class_section(cls, classes)


if __name__ == "__main__":
    lines = [line for name in MODULES for line in section(importlib.import_module(name))]
    PAGE.write_text(OPENING + "\n".join(lines) + "\n", "utf-8")
