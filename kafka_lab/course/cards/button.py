"""A button that calls a function of the notebook, and puts its results into outputs that Jupyter saves."""

import inspect
import threading
import traceback
from collections.abc import Callable

from IPython.display import display

from kafka_lab.course.cards.capture import Captured
from kafka_lab.course.cards.card import Card
from kafka_lab.course.progress import LessonRecord
from kafka_lab.errors import BadInput, LabError
from kafka_lab.views.cell_output import Bundle, CellOutput
from kafka_lab.views.progress import Cancellable, watched_by

MOST_RESULTS = 4
"""A cell gets no new output once it has ended, so this many are made beforehand."""
_EMPTY: Bundle = {"text/plain": ""}


class _Interrupt(BaseException):
    """Like KeyboardInterrupt, it passes a function's `except Exception`."""


class ButtonCard(Card):
    template = "button.html"

    def __init__(self, lesson: LessonRecord, label: str, function: Callable[[], object]) -> None:
        try:
            inspect.signature(function).bind()
        except TypeError:
            raise BadInput("@lesson.button goes above a function that needs no arguments.") from None
        super().__init__(lesson, f"button/{getattr(function, '__name__', label)}")
        self.label, self.function = label, function
        self.presses = 0
        self.printed = self.error = self.note = ""
        self._outputs: list[CellOutput] = []
        self._caller: threading.Thread | None = None
        self._playing: Cancellable | None = None

    def show_in_cell(self) -> None:
        display(self)  # type: ignore[no-untyped-call]
        self._outputs = [CellOutput(_EMPTY) for _ in range(MOST_RESULTS)]

    def on_press(self, number: str) -> None:
        if not self.busy and int(number) == self.presses + 1:
            self.presses += 1
            self.printed = self.error = self.note = ""
            self.begin(self._call)

    def on_stop(self, value: str) -> None:
        super().on_stop(value)
        if self.busy:
            self.show_status("Stopping")
            if playing := self._playing:
                playing.cancel()

    def show_progress(self, text: str, fraction: float | None) -> None:
        if not self._stopping:
            self.show_status(text)
        elif threading.current_thread() is self._caller:
            raise _Interrupt

    def follow(self, playing: Cancellable | None) -> None:
        with self._lock:
            self._playing = playing
            if self._stopping:
                raise _Interrupt

    def _call(self) -> None:
        self._caller, captured = threading.current_thread(), Captured()
        self._fill([])
        self.show_status("Running")
        try:
            with watched_by(self), captured.from_this_thread():
                if (result := self.function()) is not None:
                    display(result)  # type: ignore[no-untyped-call]
        except _Interrupt:
            self.note = "Stopped."
        except (Exception, SystemExit) as error:
            self.error = self._in_words(error)
        self.printed, results = captured.printed.rstrip(), list(captured.displayed.values())
        if len(results) > MOST_RESULTS:
            self.note += f" It displayed {len(results)} results, and these are the last {MOST_RESULTS}."
        self._fill(results[-MOST_RESULTS:])

    def _fill(self, results: list[Bundle]) -> None:
        for number, output in enumerate(self._outputs):
            output.update(results[number] if number < len(results) else _EMPTY)

    def _in_words(self, error: BaseException) -> str:
        """The lab's own errors name their cause. Any other gets the line of the cell that it came from."""
        if isinstance(error, LabError):
            return str(error)
        cell = getattr(getattr(self.function, "__code__", None), "co_filename", None)
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == cell]
        what = traceback.format_exception_only(error)[-1].strip()
        if not frames:
            return what
        return f"{what}\nIt came from line {frames[-1].lineno}: {frames[-1].line}\nChange the cell, and run it again."
