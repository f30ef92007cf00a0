"""Names what the input has and the runs do not: clients that are passed over, and lines that are not understood."""

from collections.abc import Iterable, Iterator, Mapping

from kafka_lab.config_check.choice import is_alike, is_picked
from kafka_lab.config_check.coverage import Coverage
from kafka_lab.config_check.discovery import Discovery
from kafka_lab.config_check.forms import TRY_IT
from kafka_lab.config_check.parts import CLIENT_ROLES, ConfigEntry, Dropped, Part
from kafka_lab.config_check.sources import ConfigFile
from kafka_lab.text import listing

_MOST_NAMED = 8


def refusal(found: Discovery, sources: Iterable[ConfigFile]) -> str:
    """For input that describes nothing to try."""
    if named := [each for each in found.dropped if not each.is_text]:
        return named[0].why
    hints = [*found.warnings[:3], *not_understood(found.coverage, found.warnings)][:4]
    hints += ["docs/own-configuration.md lists the forms that the check reads.", TRY_IT]
    return f"There are no Kafka settings in {listing([source.name for source in sources], 'or')}. {' '.join(hints)}"


def passed_over(
    found: Discovery, chosen: Mapping[str, Part], picks: tuple[str, ...]
) -> tuple[list[Dropped], list[Part]]:
    """What cannot be tried, and what the user's picks leave out."""
    dropped, not_picked = list(found.dropped), []
    has_client = any(role in chosen for role in CLIENT_ROLES)
    containers = {part.container for part in chosen.values()}
    for part in found.parts:
        ours = chosen.get(part.role)
        if part.role == "broker" or (ours and (part is ours or part in ours.merged)):
            continue
        if ours and is_picked(ours, picks) and not is_picked(part, picks):
            not_picked += [] if is_alike(part, ours) else [part]
        elif part.connection_only and part.why_partial:
            title = f"the {part.role} at {part.name}"
            dropped.append(
                Dropped(part.name, title, f"The {part.role} at {part.name} is not tried: {part.why_partial}.")
            )
        elif part.connection_only and (part.container not in containers if part.container else not has_client):
            name = part.container or part.name
            why = f"{name} only says how to connect, so it is not tried. Its code decides the rest."
            dropped.append(Dropped(name, f"the service in {name}", why))
    return list({each.title: each for each in reversed(dropped)}.values())[::-1], not_picked


def dropped_role(role: str, entry: ConfigEntry) -> Dropped:
    why = (
        f"{entry.cited} is not read, and may describe a {role}, which is not tried. "
        f"To try it, give --set {role}.{entry.key}=VALUE."
    )
    return Dropped(role, f"the {role} at {entry.where}", why)


def not_understood(coverage: Coverage, warnings: list[str]) -> Iterator[str]:
    """A sentence for each file, without the lines that a warning has already named."""
    cited = {warning.partition(": ")[0] for warning in warnings}
    entries = coverage.doubts + coverage.not_understood
    for name in coverage.files:
        lines = {each.line: each for each in entries if each.source.name == name and each.where not in cited}
        named = [
            f"line {line} ({lines[line].shown})".removesuffix(" (this line)") for line in sorted(lines)[:_MOST_NAMED]
        ]
        more = [f"{len(lines) - len(named):,} more"] if len(lines) > len(named) else []
        if lines:
            yield f"Not understood in {name}, and so left out of the runs: {listing(named + more)}."
