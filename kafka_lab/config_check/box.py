"""A box in a notebook to paste or upload files into.

Jupyter can save a widget's traits with the notebook. So the files travel as one message, and are in no trait.
Only the result, which shows no secret, stays in the notebook.
"""

import threading
from typing import Any

import traitlets

from kafka_lab.config_check.configuration import read
from kafka_lab.config_check.findings import try_all
from kafka_lab.config_check.result import Check
from kafka_lab.config_check.sources import from_bytes
from kafka_lab.errors import BadInput, LabError
from kafka_lab.runner.plan import Plan
from kafka_lab.runner.run import Run
from kafka_lab.runtime.progress import Progress
from kafka_lab.views import scripts
from kafka_lab.views.live import Live

_STOPPED = "The check was stopped."
_ABOUT = "A box for your configuration files. It needs a running notebook."


class Box(Live, module="box.js", style=scripts.style("box.css")):
    html = traitlets.Unicode().tag(sync=True)
    problem = traitlets.Unicode().tag(sync=True)
    status = traitlets.Unicode().tag(sync=True)
    fraction = traitlets.Float().tag(sync=True)
    busy = traitlets.Bool().tag(sync=True)

    def __init__(self) -> None:
        super().__init__()
        self.result: Check | None = None
        """The latest check."""
        self._run: Run | None = None
        self._stopping = threading.Event()
        self._show(None)

    def __repr__(self) -> str:
        return _ABOUT

    def received(self, message: dict[str, Any], buffers: list[memoryview]) -> None:
        if message["action"] == "stop":
            self._stopping.set()
            if self._run:
                self._run.cancel()
        elif message["action"] == "clear" and not self.busy:
            self._show(None)
            self.problem = ""
        elif not self.busy:
            self._stopping.clear()
            self._show(None)
            self.problem, self.status, self.fraction = "", "Reading", 0
            self.busy = True
            contents = [bytes(each) for each in buffers]
            threading.Thread(target=self._work, args=(message, contents), name="kafka-lab-check", daemon=True).start()

    def _work(self, message: dict[str, Any], contents: list[bytes]) -> None:
        try:
            sources = [from_bytes(*each) for each in zip(message["names"], contents, strict=True)]
            if not sources:
                raise BadInput("Paste a configuration, or choose files.")
            pairs = [each.partition("=") for each in message["settings"].split()]
            if not all(equals for _, equals, _ in pairs):
                raise BadInput("--set takes KEY=VALUE, such as topic.min.insync.replicas=2, with spaces between them.")
            picks, settings = message["pick"].replace(",", " ").split(), {key: value for key, _, value in pairs}
            config = read(sources, message["client"], message["profile"], picks, settings)
            self._show(Check(config))
            if message["action"] == "check":
                results = try_all(config, self._show_progress, self._new_run)
                self._raise_if_stopped()
                self._show(Check(config, results))
        except LabError as error:
            self.problem = _STOPPED if self._stopping.is_set() else str(error)
        finally:
            self.busy = False

    def _new_run(self, plan: Plan, progress: Progress) -> Run:
        self._run = Run(plan, progress)
        self._raise_if_stopped()
        return self._run

    def _raise_if_stopped(self) -> None:
        if self._stopping.is_set():
            raise LabError(_STOPPED)

    def _show(self, result: Check | None) -> None:
        self.result, self.html = result, result._repr_html_() if result else ""
        self.save_result(self.html or f"<p>{_ABOUT}</p>", repr(result or self))

    def _show_progress(self, status: str, fraction: float | None) -> None:
        self.status, self.fraction = status, fraction or 0
