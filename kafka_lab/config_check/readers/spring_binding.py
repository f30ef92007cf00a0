"""How Spring Boot gets from files to properties: profiles, precedence, relaxed names and typed values."""

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache

from kafka_lab.config_check.parts import (
    ConfigEntry,
    Document,
    Keys,
    Part,
    entries_of,
    label,
    mark_irrelevant,
    mark_overridden,
    mark_used,
)
from kafka_lab.config_check.placeholders import filled, is_template, variable
from kafka_lab.config_check.readers.profiles import files_profile, in_order, matches, profiles_of_files
from kafka_lab.config_check.syntax.lines import variable_name
from kafka_lab.config_check.values import refusal
from kafka_lab.config_check.vocabulary import READ_KEYS, masked, normalized
from kafka_lab.errors import BadInput
from kafka_lab.text import listing

STREAM = "spring.cloud.stream"
_UNITS = {"": 1, "ns": 1e-6, "us": 1e-3, "ms": 1, "s": 1000, "m": 60_000, "h": 3_600_000, "d": 86_400_000}
_SIZES = {"": 1, "B": 1, "KB": 2**10, "MB": 2**20, "GB": 2**30, "TB": 2**40}
_BOOLEANS = dict.fromkeys(("true", "on", "yes", "1"), "true") | dict.fromkeys(("false", "off", "no", "0"), "false")
_EMBEDDED = re.compile(r'(-D|--)spring\.(kafka|profiles|cloud)|"(spring\.)?kafka["."]')
_TAKES = {
    "duration": "a duration, such as 500ms, 5s or PT5S",
    "size": "a size, such as 16384 or 16KB",
    "boolean": "true or false",
    "number": "a whole number",
    "isolation": "read_committed or read_uncommitted",
}


@dataclass
class Properties:
    """Those of one application. A later entry overrides an earlier one."""

    entries: list[ConfigEntry]
    warnings: list[str] = field(default_factory=list)
    open_question: str = ""
    unseen: list[str] = field(default_factory=list)

    def under(self, path: str) -> list[tuple[Keys, ConfigEntry]]:
        """Each with what is left of its name."""
        return [(rest, entry) for entry in self.entries if (rest := after(entry, path)) is not None]

    def get(self, path: str) -> ConfigEntry | None:
        matching = [entry for rest, entry in self.under(path) if not rest]
        mark_used(matching[-1:])
        mark_irrelevant(matching)
        return self.resolved(matching[-1]) if matching else None

    def text(self, path: str) -> str:
        entry = self.get(path)
        return (entry and entry.value) or ""

    def map(self, path: str) -> list[ConfigEntry]:
        """Inside a map, a key is taken as it is written."""
        inside = [(".".join(rest), entry) for rest, entry in self.under(path) if rest]
        last = dict(inside)
        mark_overridden((entry for _, entry in inside), last.values())
        return [entry.passed_as(key) for key, entry in last.items()]

    def completed(self, parts: list[Part], warnings: list[str]) -> list[Part]:
        """With their placeholders filled in, and with what holds for the whole application."""
        for part in parts:
            part.entries = [self.resolved(each) if each.key in READ_KEYS else each for each in part.entries]
            part.warnings = [*part.warnings, *self.warnings, *warnings]
            part.open_question, part.unseen = self.open_question, self.unseen
        return parts

    def resolved(self, entry: ConfigEntry) -> ConfigEntry:
        def lookup(name: str) -> ConfigEntry | None:
            fits = (each for each in reversed(self.entries) if normalized(each.name) == normalized(name))
            return next((e for e in fits if e.name in (name, variable_name((name,))) or "." in name), None)

        return filled(entry, lookup)


def is_spring(entries: list[ConfigEntry]) -> bool:
    return any(is_about_kafka(entry) for entry in entries)


def is_about_kafka(entry: ConfigEntry) -> bool:
    return bool(after(entry, "spring.kafka") or after(entry, STREAM))


def after(entry: ConfigEntry, path: str) -> Keys | None:
    """Within a level, case, dashes and underscores do not count. In a variable a dash may have become a level."""
    if entry.name[:6].lower() != path[:6]:
        return None
    (written, relaxed), at = _levels(entry.name, entry.variable), 0
    for level, wanted in zip(*_levels(path, False), strict=True):
        if relaxed[at : at + 1] == (wanted,):
            at += 1
        elif entry.variable and "".join(relaxed[at : at + level.count("-") + 1]) == wanted:
            at += level.count("-") + 1
        else:
            return None
    return written[at:]


def load(documents: list[Document], variables: list[ConfigEntry], profile: str | None) -> Properties:
    general = [each for each in documents if not files_profile(each.source) and not condition(each)]
    base = Properties(entries_of(in_order(general, [], last="properties")) + variables)
    of_files = profiles_of_files(documents)
    conditional = [each for each in documents if files_profile(each.source) or condition(each)]
    offered = [name for each in conditional for name in _profiles_of(each)]
    chosen = profile.replace(" ", "").split(",") if profile else _list(base, "spring.profiles.active")
    warnings, unseen = [], []
    if not chosen and len(of_files) == 1:
        chosen = of_files
        warnings.append(f"This is read with the profile {chosen[0]}, since its file was given. --profile sets another.")
    elif not profile and set(chosen) - {*offered, "default"} and (entry := base.get("spring.profiles.active")):
        warnings.append(f"{entry.where}: an active profile is in none of these files. If it has a file, give that too.")
        unseen.append("any file of the active profile")
    active = _list(base, "spring.profiles.include") + (chosen or _list(base, "spring.profiles.default") or ["default"])
    for name in active:  # It grows as groups are expanded.
        active += [member for member in _list(base, f"spring.profiles.group.{name}") if member not in active]
    if profile and profile != "default" and not set(active) & set(offered):
        lacking = f"No file has the profile {label(profile, 'that was asked for')}"
        if offered and not any("!" in condition(each) for each in conditional):
            raise BadInput(f"{lacking}. They have {listing(offered)}, and --profile default stands for none.")
        warnings.append(f"{lacking}, so the check read only the settings that apply without it.")
    loaded = [
        each
        for each in documents
        if files_profile(each.source) in ("", *active) and matches(condition(each) or "", active, each.source)
    ]
    mark_irrelevant(entries_of(each for each in documents if each not in loaded))
    passed_over = [each for each in conditional if each not in loaded and _mention_kafka(each.entries)]
    question = ""
    if passed_over and not profile:
        used = [name for name in active if name in offered]
        others = [name for each in passed_over for name in _profiles_of(each)]
        question = (
            f"This is read with {f'the profile {listing(used)}' if used else 'no profile'}, and Kafka's settings "
            f"differ under {listing(others)}. Say which one production uses with --profile NAME, or --profile default."
        )
        if not _mention_kafka(entries_of(loaded) + variables):
            raise BadInput(question)
        warnings.append(question)
    entries = entries_of(in_order(loaded, active, last="properties")) + variables
    properties = Properties(entries, warnings, question, unseen)
    _note_other_places(properties, documents)
    return properties


def converted(entry: ConfigEntry, kind: str) -> ConfigEntry | None:
    """The value of a typed property as the client gets it. None if it is empty, which leaves the property unset."""
    if entry.value is None or kind == "text" or is_template(entry.value):
        return entry
    raw, value = entry.value.strip(), None
    if not raw:
        return None
    if kind == "boolean":
        value = _BOOLEANS.get(raw.lower())
    elif kind == "isolation":
        value = {"readcommitted": "read_committed", "readuncommitted": "read_uncommitted"}.get(normalized(raw))
    elif kind == "number":
        value = raw if re.fullmatch(r"[-+]?\d+", raw) else None
    elif kind == "size":
        match = re.fullmatch(r"([-+]?\d{1,18}) ?([KMGT]?B)?", raw)
        value = match and str(int(match[1]) * _SIZES[match[2] or ""])
    elif match := re.fullmatch(r"([-+]?\d{1,18})(ns|us|ms|s|m|h|d|)", raw.lower()):
        value = str(int(int(match[1]) * _UNITS[match[2]]))
    elif match := re.fullmatch(r"p(?=.)(\d{1,9}d)?(?:t(?=.)(\d{1,9}h)?(\d{1,9}m)?(\d{1,9}(?:\.\d+)?s)?)?", raw.lower()):
        value = str(round(sum(float(each[:-1]) * _UNITS[each[-1]] for each in match.groups() if each)))
    if value is None:
        raise BadInput(f"{entry.where}: {refusal('Spring Boot', masked(entry.name), raw, _TAKES[kind])}")
    return replace(entry, value=value)


def _mention_kafka(entries: list[ConfigEntry]) -> bool:
    return any("logging" not in e.name and (is_about_kafka(e) or "kafka" in e.name.lower()) for e in entries)


def _list(properties: Properties, path: str) -> list[str]:
    items = [entry for rest, entry in properties.under(path) if len(rest) == 1 and rest[0].isdigit()]
    texts = [properties.text(path)] if properties.get(path) else [properties.resolved(each).value for each in items]
    names = [name.strip() for text in texts for name in (text or "").split(",")]
    return [name for name in names if re.fullmatch(r"[\w.-]+", name)]


def condition(document: Document) -> str:
    """`spring.profiles` is how Spring Boot said it before 2.4. A cloud platform is asked for like a profile."""
    conditions = []
    for path in ("spring.config.activate.on-profile", "spring.profiles", "spring.config.activate.on-cloud-platform"):
        under = Properties(document.entries).under(path)
        if own := [entry.value for rest, entry in under if entry.value and (not rest or "".join(rest).isdigit())]:
            conditions.append(f"({','.join(own)})")
    return "&".join(conditions)


def _profiles_of(document: Document) -> list[str]:
    names = re.findall(r"[^\s!&|(),]+", f"{files_profile(document.source)} {condition(document)}")
    return [label(name, "another") for name in names]


def _note_other_places(properties: Properties, documents: list[Document]) -> None:
    for _, entry in properties.under("spring.config.import") + properties.under("spring.cloud.config.uri"):
        if not any(each.source.base in (entry.value or "").lower() for each in documents):
            properties.warnings.append(f"{entry.where}: this brings in more settings, which the check has not seen.")
            properties.unseen.append("the settings that Spring imports")
    for entry in properties.entries:
        if entry.variable and _EMBEDDED.search(entry.value or ""):
            properties.warnings.append(
                f"{entry.where}: this variable holds Spring properties, which are not read. Use --set or --profile."
            )
            properties.unseen.append(f"the properties in {variable(entry.name)}")


@lru_cache(maxsize=10_000)
def _levels(name: str, variable: bool) -> tuple[Keys, Keys]:
    """As they are written, and as they are compared. Only names are kept, and never values."""
    if variable and "." not in name:
        levels = tuple(name.lower().split("_"))
    else:
        levels = tuple(inside or bare for inside, bare in re.findall(r"\[([^\]]*)\]|([^.\[]+)", name))
    return levels, tuple(map(normalized, levels))
