"""An IPython extension. It shows a recording in the place of everything that would wait for a click."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from IPython.display import display
from plotly.graph_objects import Figure

import kafka_lab
from kafka_lab.course import answers, syllabus
from kafka_lab.course.cards import markup
from kafka_lab.course.cards.button import ButtonCard
from kafka_lab.course.cards.card import Card, RunResult
from kafka_lab.course.cards.claims import output_of
from kafka_lab.course.cards.exercise import CrashMapResult, map_crashes
from kafka_lab.course.cards.prediction import Reveal
from kafka_lab.course.program_marking import marks, service_marks
from kafka_lab.course.recording.pages import REPLAYS
from kafka_lab.course.trials import Answer, CitedClaim, CrashTrial
from kafka_lab.history.file import read_history
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.runner.crashes import CrashRuns
from kafka_lab.runner.plan import Plan
from kafka_lab.runner.run import Run
from kafka_lab.runner.undisturbed import play_undisturbed
from kafka_lab.scenarios import library
from kafka_lab.views.page import page
from kafka_lab.views.report import Report

FOR_FREE_PLAY = "leader-dies", ["producer.acks"]
"""Free play has no script. This scenario is what its first button does."""


def load_ipython_extension(shell: Any) -> None:
    def show(html: str) -> None:
        shell.display_pub.publish({"text/html": html})

    def card(card: Card) -> None:
        show(_render(card.template.removesuffix(".html"), card=card))

    def button(button: ButtonCard) -> None:
        card(button)
        if (result := button.function()) is not None:
            display(result)  # type: ignore[no-untyped-call]

    def report(report: Report) -> None:
        replay = _save_replay(Ledger.of(read_history(report.history)))
        show(_render("report", report=report._repr_html_(), replay=replay))

    def playground(scenario: str = "", controls: Sequence[str] = (), claim: str = "") -> None:
        shown, *others = _reachable_claims(*((scenario, controls) if scenario else FOR_FREE_PLAY), claim)
        show(_render("playground", shown=shown, others=others, free=not scenario))

    displays = shell.display_formatter.ipython_display_formatter
    displays.for_type(Card, card)
    displays.for_type(ButtonCard, button)
    displays.for_type(Report, report)
    displays.for_type(Reveal, lambda reveal: show(_render("reveal", card=reveal)))
    displays.for_type(Figure, lambda figure: show(figure.to_html(include_plotlyjs=False, full_html=False)))
    displays.for_type_by_name("kafka_lab.config_check.box", "Box", lambda _: show(_render("box")))
    vars(kafka_lab)["playground"] = playground


def _reachable_claims(name: str, controls: Sequence[str], claim: str) -> list[CitedClaim]:
    """The claim that the playground starts on, then those that its switches lead to."""
    scenario = library.load(name)
    first = scenario.claim(claim) if claim else scenario.claims[0]
    client, switches = scenario.clients[0], {*(controls or scenario.controls), *first.with_}
    return [CitedClaim(scenario, first, client)] + [
        CitedClaim(scenario, each, client)
        for each in scenario.claims
        if each != first
        and client in each.clients
        and each.with_.keys() <= switches
        and scenario.steps_of(each) == scenario.steps_of(first)
    ]


def _play(plan: Plan, judge: Callable[[Ledger], list[str]]) -> RunResult:
    run = play_undisturbed(lambda: Run(plan))
    assert run.ledger
    return RunResult(run.ledger, run.history, judge(run.ledger))


def _play_claim(cited: CitedClaim) -> RunResult:
    """Many lessons cite one claim, and each has a kernel of its own. The claim is played for the first."""
    history = Path(f"{cited.scenario.name} {cited.claim.name} {cited.client}.jsonl")
    if not history.exists():
        history.hardlink_to(play_undisturbed(lambda: Run(cited.plan())).history)
    ledger = Ledger.of(read_history(history))
    return RunResult(ledger, history, cited.problems(ledger))


def _play_crashes(trial: CrashTrial, answer: Answer) -> CrashMapResult:
    return map_crashes(trial, CrashRuns(trial.plan(answer), lambda text, fraction: None))


def _save_replay(ledger: Ledger) -> str:
    """In the kernel's working directory. Returns its address, from a lesson's page."""
    moment = "".join(filter(str.isdigit, ledger.started.started))[:17]
    path = Path(REPLAYS, f"{ledger.started.scenario}-{moment}.html")
    if not path.exists():
        path.write_text(page(ledger), encoding="utf-8")
    return path.as_posix()


def _render(template: str, **values: object) -> str:
    """The templates play the runs that they show."""
    values |= {"play": _play, "play_claim": _play_claim, "play_crashes": _play_crashes, "save_replay": _save_replay}
    values |= {"answers": answers, "output_of": output_of, "unchanged": Answer(), "course": syllabus.current()}
    return markup.render(f"recorded/{template}.html", marks=marks, service_marks=service_marks, **values)
