"""`verify`: runs claims on the real cluster."""

import sys
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from kafka_lab.cli.options import course_option, json_option, kafka_option
from kafka_lab.cli.output import answer, say
from kafka_lab.errors import BadInput
from kafka_lab.text import printable
from kafka_lab.views.progress import progress_display, with_title

if TYPE_CHECKING:
    from rich.text import Text

    from kafka_lab.runtime.releases import Release
    from kafka_lab.scenarios.model import Claim, Scenario

Case = tuple["Scenario", "Claim", str]
"""A claim on one client."""


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME|FILE]...", help="The whole catalogue, if none is given.")
@click.option(
    "--repeat",
    type=click.IntRange(1),
    default=1,
    show_default=True,
    metavar="N",
    help="How many times to run each claim.",
)
@click.option(
    "--client",
    metavar="librdkafka|java|pika",
    help="Use only this client. By default, every client that a claim names.",
)
@kafka_option
@course_option
@json_option
def verify(names: Sequence[str], repeat: int, client: str | None, kafka: str | None, as_json: bool) -> None:
    """Check scenarios' claims. Exits with 1 if one does not hold."""
    from kafka_lab.runner.claims import check_claim
    from kafka_lab.runner.undisturbed import Disturbed
    from kafka_lab.supervisor import client as supervisor

    cases, results = _cases(names, client), []
    if kafka is not None:
        with progress_display() as progress:
            supervisor.connect(progress, kafka=kafka).close()
    cases, left_out = _on_release(cases, supervisor.release())
    for each in () if as_json else left_out:
        say(_left_out_in_words(each))
    for number, (scenario, claim, on) in enumerate(cases):
        title, first, total = f"{scenario.name} on {on}", number * repeat, len(cases) * repeat
        began, failures, no_verdict = time.monotonic(), [], []
        void: list[str] = []
        with progress_display() as progress:
            for run in range(first, first + repeat):
                try:
                    outcome = check_claim(scenario, claim, on, with_title(progress, title, run, total), void.append)
                except Disturbed as why:
                    no_verdict.append(str(why))
                    continue
                if not outcome.held:
                    failures.append({"problems": outcome.problems, "history": str(outcome.history)})
        held, seconds = repeat - len(failures) - len(no_verdict), round((time.monotonic() - began) / repeat, 2)
        result = {"scenario": scenario.name, "says": claim.says, "name": claim.name, "client": on, "runs": repeat}
        results.append(
            result | {"held": held, "seconds": seconds, "failures": failures, "void": void, "no_verdict": no_verdict}
        )
        if not as_json:
            say(_in_words(results[-1]))
    holding = sum(result["held"] == repeat for result in results)
    unknown = sum(bool(result["no_verdict"]) and not result["failures"] for result in results)
    rest = f", and {unknown} had a run with no valid result" if unknown else ""
    more = f" Skipped because they need a newer Kafka: {len(left_out)}." if left_out else ""
    answer(as_json, {"claims": results, "left_out": left_out}, f"\n{holding} of {len(results)} held{rest}.{more}")
    sys.exit(0 if holding == len(results) else 1)


def _cases(names: Sequence[str], client: str | None) -> list[Case]:
    from kafka_lab.clients.registry import PROFILES
    from kafka_lab.history.brokers import BROKERS
    from kafka_lab.runtime import servers
    from kafka_lab.scenarios import library
    from kafka_lab.scenarios.values import clean_client

    only = None if client is None else clean_client(client, tuple(PROFILES))
    named, cases = [library.load(name) for name in names], []
    scenarios = named or [*(each for each in library.of_course() if each.claims), *library.catalogue()]
    for name in dict.fromkeys(each.broker for each in scenarios if only in (None, *each.clients)):
        try:
            if program := BROKERS[name].program:
                servers.find(program)
        except servers.Missing as absence:
            if names or only:
                raise
            click.echo(f"The claims about {BROKERS[name].title} are left out. {absence}", err=True)
            scenarios = [scenario for scenario in scenarios if scenario.broker != name]
    for scenario in scenarios:
        if not scenario.claims:
            raise BadInput(
                f"{scenario.name} makes no claims. Add some under `claims:`, or play it with `kafka-lab run`."
            )
        cases += [(scenario, claim, on) for claim in scenario.claims for on in claim.clients if only in (None, on)]
    if not cases:
        raise BadInput(f"None of these claims is about the {only} client. Leave out --client.")
    return cases


def _on_release(cases: list[Case], release: "Release") -> tuple[list[Case], list[dict[str, str]]]:
    """The cases that the release can run, and the others with their reasons."""
    from kafka_lab.runner.plan import make_plan
    from kafka_lab.runtime import releases

    kept, left_out = [], []
    for scenario, claim, client in cases:
        try:
            if release.lacks:
                make_plan(scenario, client=client, claim=claim).check_release(release)
        except releases.NeedsNewerKafka as lack:
            names = {"scenario": scenario.name, "says": claim.says, "name": claim.name, "client": client}
            left_out.append(names | {"reason": lack.reason})
        else:
            kept.append((scenario, claim, client))
    return kept, left_out


def _left_out_in_words(case: dict[str, str]) -> "Text":
    from rich.text import Text

    facts = f" {case['scenario']} ({case['client']}): "
    return Text.assemble(
        ("left out", "yellow"), (facts, "dim"), printable(case["says"]), (f"\n       {case['reason']}", "dim")
    )


def _in_words(result: dict[str, Any]) -> "Text":
    from rich.text import Text

    verdict = ("FAILED", "bold red") if result["failures"] else ("held  ", "green")
    if result["no_verdict"] and not result["failures"]:
        verdict = ("VOID  ", "bold yellow")
    facts = (
        f" {result['held']}/{result['runs']} {result['seconds']:5.1f} s  {result['scenario']} ({result['client']}): "
    )
    text = Text.assemble(verdict, (facts, "dim"), printable(result["says"]))
    for failure in result["failures"]:
        text.append("".join(f"\n       {printable(line)}" for line in (*failure["problems"], failure["history"])))
    for line in (*result["void"], *result["no_verdict"]):
        text.append(f"\n       {printable(line)}", "dim")
    return text
