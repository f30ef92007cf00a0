"""Profiles, as far as Spring Boot and Quarkus agree on them."""

import re

from kafka_lab.config_check.parts import Document
from kafka_lab.config_check.sources import ConfigFile
from kafka_lab.errors import BadInput

_RULES = {"!1": "0", "!0": "1", "(1)": "1", "(0)": "0"}


def is_application_file(source: ConfigFile) -> bool:
    return bool(re.fullmatch(r"(application|bootstrap)(-[\w.-]+)?\.(properties|ya?ml)", source.base))


def files_profile(source: ConfigFile) -> str:
    """`prod` for `application-prod.yml`."""
    match = re.search(r"(?:^|[/\\])application-([\w.-]+)\.(properties|ya?ml)$", source.inner or source.name)
    return match[1] if match else ""


def profiles_of_files(documents: list[Document]) -> list[str]:
    return list(dict.fromkeys(filter(None, (files_profile(each.source) for each in documents))))


def in_order(documents: list[Document], active: list[str], last: str) -> list[Document]:
    """The one that wins comes last: a profile's own file, and of two side by side the one whose form is `last`."""

    def rank(document: Document) -> tuple[int, bool]:
        profile = files_profile(document.source)
        return active.index(profile) if profile in active else -1, document.nested == (last == "yaml")

    return sorted(documents, key=rank)


def matches(expression: str, active: list[str], source: ConfigFile) -> bool:
    """Spring's `prod`, `!dev`, `(a | b) & c`, and lists of those."""
    text = re.sub(r"[^\s!&|(),]+", lambda name: str(int(name[0] in active)), expression[:1000] or "x").replace(" ", "")
    while expression and text not in ("0", "1"):
        shorter = re.sub(r"![01]|\([01]\)", lambda match: _RULES[match[0]], text)
        if shorter == text:
            shorter = re.sub(r"(?<!!)([01])&([01])", lambda match: min(match[1], match[2]), text)
        if shorter == text:
            shorter = re.sub(r"(?<![!&])([01])[|,]([01])(?!&)", lambda match: max(match[1], match[2]), text)
        if shorter == text:
            raise BadInput(f"{source.name}: Spring Boot refuses the file, since an on-profile expression is malformed.")
        text = shorter
    return not expression or text == "1"
