"""`kl.check`."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import TYPE_CHECKING

from kafka_lab.config_check.configuration import Configuration, read
from kafka_lab.config_check.findings import try_all
from kafka_lab.config_check.result import Check
from kafka_lab.config_check.sources import from_files, from_text
from kafka_lab.errors import BadInput
from kafka_lab.scenarios.values import in_section
from kafka_lab.views.progress import progress_display

if TYPE_CHECKING:
    from kafka_lab.config_check.box import Box

Settings = Mapping[str, object]


def check(
    *files: str | PathLike[str],
    text: str | None = None,
    client: str | None = None,
    profile: str | None = None,
    pick: str | Iterable[str] = (),
    producer: Settings | None = None,
    consumer: Settings | None = None,
    topic: Settings | None = None,
    dry_run: bool = False,
) -> "Check | Box":
    """Reads a service's configuration files, tries their settings under faults, and proves a fix for each harm.

    `text` stands for a file. `client` (librdkafka or java), `profile` and `pick` (among several producers, consumers
    or topics) settle what the files leave open, and the three mappings go over them. `dry_run` stops after reading,
    and needs no cluster. With no argument it shows a box to paste into, whose content no notebook saves.
    """
    settings = in_section("producer", producer) | in_section("consumer", consumer) | in_section("topic", topic)
    if not files and text is None:
        if client or profile or pick or settings or dry_run:
            raise BadInput("check needs a file or text= to go with its other arguments.")
        from kafka_lab.config_check.box import Box  # Widgets are slow to import, and the terminal has no use for them.

        return Box()
    if not isinstance(text, str | None):
        raise BadInput(f"text takes a file's content as a string, and got a {type(text).__name__}.")
    sources = from_files(files) + ([] if text is None else [from_text(text)])
    config = read(sources, client, profile, [pick] if isinstance(pick, str) else pick, settings)
    return Check(config) if dry_run else tried(config)


def tried(config: Configuration) -> Check:
    with progress_display() as progress:
        return Check(config, try_all(config, progress))
