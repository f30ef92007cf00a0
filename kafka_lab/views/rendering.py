"""Templates. What users wrote stays text, in a page and on a terminal."""

import re
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from kafka_lab.text import escape_controls


def render(template: str, **values: object) -> str:
    return templates_of("kafka_lab.views").get_template(template).render(values)


def printable(text: str) -> str:
    """As one line that a terminal only shows. A file from somebody else may hold escape codes."""
    return escape_controls(re.sub(r"[\t\n\r]", " ", text)).rstrip()


@cache
def templates_of(package: str) -> Environment:
    loader = PackageLoader(package)
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
