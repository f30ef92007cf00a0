"""Commands that get this machine ready, and prove that it is."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kafka_lab.cli.options import PATH, json_option, kafka_option
from kafka_lab.cli.output import answer, say
from kafka_lab.runtime.output_files import check_output
from kafka_lab.runtime.progress import Progress
from kafka_lab.views.progress import progress_display

if TYPE_CHECKING:
    from rich.text import Text

    from kafka_lab.cli.doctor import Diagnosis

_STYLES = {"ok": "green", "missing": "yellow", "skipped": "dim", "failed": "bold red"}


@click.command()
@click.option("--pack", type=PATH, metavar="FILE", help="Also write the downloads as one bundle.")
@click.option("--load", type=PATH, metavar="FILE", help="Load the downloads from a bundle, without the network.")
@kafka_option
@json_option
def fetch(pack: Path | None, load: Path | None, kafka: str | None, as_json: bool) -> None:
    """Get everything that the lab needs to work offline. An earlier Kafka release is added to the latest one."""
    from kafka_lab.brokers.kafka import class_cache
    from kafka_lab.runtime import bundle, directories, jars, releases, servers

    release = releases.choose(kafka)
    if pack:
        check_output(pack, bundle.BUNDLE)
    with progress_display() as progress:
        if load:
            progress(f"Checking {load.name}", None)
            bundle.load(load, release)
        fetched = list(dict.fromkeys(jars.fetch("all", progress) + jars.fetch(release.tool_jars, progress)))
        if pack:
            bundle.pack(fetched, pack)
        progress("Building Java's class cache, which makes Kafka start faster", None)
        for each in dict.fromkeys([releases.LATEST, release]):
            class_cache.build(each)
        absences = _fetch_servers(progress, install=not load)
    data = {"cache": str(directories.cache()), "jars": len(fetched), "missing": servers.missing()}
    text = "\n".join([f"The lab now works offline. Its cache is {data['cache']}.", *absences])
    if pack:
        data["bundle"] = str(pack.absolute())
        text += f"\nOn another machine, run `kafka-lab fetch --load {pack.name}`."
    answer(as_json, data, text)


def _fetch_servers(progress: Progress, install: bool) -> list[str]:
    """A sentence for each that is still missing. All but two lessons work without them."""
    from kafka_lab.runtime import servers

    try:
        if install and servers.missing():
            progress("Installing RabbitMQ and Prometheus", None)
            servers.install()
    except servers.Missing as failure:
        return [f"Lessons 14 and 15 cannot run yet. {failure}"]
    return [servers.advice(program) for program in servers.missing()]


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check this machine, then start the cluster and pass a message. Exits with 1 if the lab cannot work."""
    from kafka_lab.cli.doctor import examine

    findings = []
    for finding in examine():
        findings.append(finding)
        if not as_json:
            say(_in_words(finding))
    failed = [finding.name for finding in findings if finding.state == "failed"]
    verdict = f"The lab cannot work yet. Fix: {', '.join(failed)}." if failed else "The lab works on this machine."
    answer(as_json, {"works": not failed, "checks": [finding._asdict() for finding in findings]}, f"\n{verdict}")
    sys.exit(1 if failed else 0)


def _in_words(finding: "Diagnosis") -> "Text":
    from rich.text import Text

    return Text.assemble((f"{finding.state:<8}", _STYLES[finding.state]), f"{finding.name:<13}{finding.text}")
