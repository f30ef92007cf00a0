"""The JavaScript modules in frontend/, for a widget or a saved page, each of which takes one script.

The modules travel as text, unchanged, and link.js imports them in the browser. So nothing has to be built.
"""

import json
import re
from functools import cache
from pathlib import Path

FRONTEND = Path(__file__).with_name("frontend")
_IMPORT = re.compile(r'^import [^;]* from "\./([\w-]+\.js)";$', re.MULTILINE)


@cache
def script(entry: str) -> str:
    """A module that runs `entry` and has its default export. It can stand inside a page's script element."""
    modules = json.dumps(list(_with_imports(entry).items())).replace("<", r"\u003c")
    return f"{_read('link.js')}\nexport default (await link({modules})).default;\n"


def style(*names: str) -> str:
    return "\n".join(map(_read, names))


def _with_imports(name: str) -> dict[str, str]:
    """By name, each module's source, after those that it imports."""
    source, modules = _read(name), dict[str, str]()
    for imported in _IMPORT.findall(source):
        modules |= _with_imports(imported)
    return modules | {name: source}


@cache
def _read(name: str) -> str:
    return (FRONTEND / name).read_text(encoding="utf-8")
