"""An IPython extension. It shows a recording in the place of everything that would wait for a click."""

from collections.abc import Sequence
from typing import Any

import ipywidgets
from IPython.display import display
from plotly.graph_objects import Figure

import kafka_lab
from kafka_lab.course import answers, syllabus
from kafka_lab.course.cards import markup
from kafka_lab.course.cards.card import Card
from kafka_lab.course.cards.myth import output_of
from kafka_lab.course.cards.prediction import Reveal
from kafka_lab.course.recording import takes
from kafka_lab.course.trials import Answer, Cited, cite
from kafka_lab.history.file import read_history
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.scenarios import library
from kafka_lab.views.report import Report

FOR_FREE_PLAY = "leader-dies", ["producer.acks"]
"""Free play has no script. This scenario is what its first button does."""


def load_ipython_extension(shell: Any) -> None:
    def show(html: str) -> None:
        shell.display_pub.publish({"text/html": html})

    def card(card: Card) -> None:
        show(_render(card.template.removesuffix(".html"), card=card))

    def report(report: Report) -> None:
        replay = takes.saved(Ledger.of(read_history(report.history)))
        show(_render("report", report=report._repr_html_(), replay=replay))

    def playground(scenario: str = "", controls: Sequence[str] = (), claim: str = "") -> None:
        shown, *others = _reached(*((scenario, controls) if scenario else FOR_FREE_PLAY), claim)
        show(_render("playground", shown=shown, others=others, free=not scenario))

    displays = shell.display_formatter.ipython_display_formatter
    displays.for_type(Card, card)
    displays.for_type(Report, report)
    displays.for_type(Reveal, lambda reveal: show(_render("reveal", card=reveal)))
    displays.for_type(Figure, lambda figure: show(figure.to_html(include_plotlyjs=False, full_html=False)))
    displays.for_type(ipywidgets.interactive, lambda button: display(button.f()))  # type: ignore[no-untyped-call]
    displays.for_type_by_name("kafka_lab.config_check.box", "Box", lambda _: show(_render("box")))
    vars(kafka_lab)["playground"] = playground


def _reached(name: str, controls: Sequence[str], claim: str) -> list[Cited]:
    """The claim that the playground starts on, then those that its switches lead to."""
    scenario = library.load(name)
    first = scenario.claim(claim) if claim else scenario.claims[0]
    client, switches = scenario.clients[0], {*(controls or scenario.controls), *first.with_}
    return [Cited(scenario, first, client)] + [
        Cited(scenario, each, client)
        for each in scenario.claims
        if each != first
        and client in each.clients
        and each.with_.keys() <= switches
        and scenario.steps_of(each) == scenario.steps_of(first)
    ]


def _render(template: str, **values: object) -> str:
    """The templates play the runs that they show."""
    tools = {"takes": takes, "cite": cite, "answers": answers, "output_of": output_of}
    return markup.render(f"recorded/{template}.html", unchanged=Answer(), paths=syllabus.paths(), **tools, **values)
