"""A card: one widget, clicks that call methods, and runs that never block a cell."""

import re
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from html import unescape
from pathlib import Path
from typing import Any, ClassVar

import traitlets

from kafka_lab.course.cards import markup
from kafka_lab.course.progress import Entry, LessonRecord
from kafka_lab.course.syllabus import Course
from kafka_lab.errors import LabError
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.runner.base import BaseRun
from kafka_lab.runner.plan import Plan
from kafka_lab.runner.run import Run
from kafka_lab.runner.undisturbed import play_undisturbed
from kafka_lab.views.live import Live
from kafka_lab.views.report import Report


@dataclass(frozen=True)
class RunResult:
    ledger: Ledger
    history: Path
    problems: list[str]
    """Where it fell short of what it was judged by."""
    printed: str = ""
    void: tuple[str, ...] = ()
    """A few sentences on each earlier try that the machine disturbed."""

    @cached_property
    def html(self) -> str:
        return Report(self.ledger, self.history)._repr_html_()


class _Stopped(Exception):
    pass


class _View(Live, module="card.js", style=markup.STYLE):
    html = traitlets.Unicode().tag(sync=True)
    status = traitlets.Unicode().tag(sync=True)
    """What the run is waiting for. It changes often, and should not take the focus away each time."""

    def __init__(self, act: Callable[[str, str], None]) -> None:
        super().__init__()
        self._act = act

    def received(self, message: dict[str, Any], buffers: list[memoryview]) -> None:
        self._act(message["action"], message["value"])


class Card:
    """A click on `data-action="hint"` calls `on_hint` with the element's value, and the card is drawn again."""

    template: ClassVar[str]

    def __init__(self, lesson: LessonRecord, item: str = "") -> None:
        self.lesson, self.item = lesson, item
        self.busy = False
        self.problem = ""
        self.void: list[str] = []
        """The void tries of the run that is playing, or of one that got no verdict."""
        self._view: _View | None = None
        self._thread: threading.Thread | None = None
        self._run: BaseRun | None = None
        self._stopping = False
        self._lock = threading.RLock()

    @property
    def entry(self) -> Entry:
        return self.lesson.entries().get(self.item, {})

    def record(self, **facts: object) -> None:
        self.lesson.record(self.item, **facts)

    def html(self) -> str:
        return markup.render(self.template, card=self)

    def act(self, action: str, value: str = "") -> None:
        with self._lock:
            self.problem = ""
            try:
                getattr(self, f"on_{action}")(value)
            except LabError as error:
                self.problem = str(error)
            self.draw()

    def draw(self) -> None:
        with self._lock:
            if self._view:
                self._view.html = html = self.html()
                self._view.save_result(markup.standalone(html), _in_words(html))

    def wait(self) -> None:
        if self._thread:
            self._thread.join()

    def on_stop(self, _: str) -> None:
        self._stopping = True
        if self.busy and self._run:
            self._run.cancel()

    def begin(self, work: Callable[[], None]) -> None:
        if not self.busy:
            self.busy, self._stopping, self.void = True, False, []
            self.show_status("Starting")
            self._thread = threading.Thread(target=self._work, args=(work,), name="kafka-lab-card", daemon=True)
            self._thread.start()

    def play(self, plan: Plan, judge: Callable[[Ledger], list[str]]) -> RunResult:
        """For the work that `begin` was given. If every try is disturbed, that work ends with no verdict."""

        def new_run() -> Run:
            self.adopt(run := Run(plan, progress=lambda text, _: self.show_status(text)))
            return run

        run = play_undisturbed(new_run, self.void.append)
        void, self.void = tuple(self.void), []
        if self._stopping or run.ledger is None:
            raise _Stopped
        return RunResult(run.ledger, run.history, judge(run.ledger), run.printed, void)

    def adopt(self, run: BaseRun) -> None:
        """For a run that is about to be played. Stop then cancels it."""
        self.draw()
        with self._lock:
            if self._stopping:
                raise _Stopped
            self._run = run

    def show_status(self, status: str) -> None:
        if self._view:
            self._view.status = status

    def _work(self, work: Callable[[], None]) -> None:
        try:
            work()
        except _Stopped:
            pass
        except LabError as error:
            self.problem = "" if self._stopping else str(error)
        finally:
            self.busy = False
            self.draw()

    def __repr__(self) -> str:
        return _in_words(self.html())

    def _ipython_display_(self) -> None:
        with self._lock:
            self._view = self._view or _View(self.act)
            self.draw()
            self._view._ipython_display_()


def _in_words(html: str) -> str:
    return re.sub(r"\s*\n\s*", "\n", unescape(re.sub(r"<button.*?</button>|<[^>]*>", "", html))).strip()


class PathsCard(Card):
    """The map of the course."""

    template = "paths.html"

    @property
    def course(self) -> Course:
        return self.lesson.file.course

    def on_path(self, name: str) -> None:
        self.lesson.file.choose_path(name)

    def html(self) -> str:
        overview = self.lesson.file.overview()
        lessons = {each.notebook.name: each for each in overview.lessons}
        folder = "../" if self.lesson.notebook in self.course.others else ""
        return markup.render(self.template, card=self, overview=overview, lessons=lessons, folder=folder)
