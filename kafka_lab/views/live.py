"""State that the kernel changes and a script in the browser draws, with a last result that outlives the kernel.

An anywidget whose script needs more than two seconds to load ignores the kernel for good, and Run All on a slow laptop
does that to it. So the state is a plain widget, and the anywidget only shows it.

Jupyter saves no widget with a notebook. So each view also has an ordinary output, which it keeps up to date and hides.
"""

from typing import Any, ClassVar

import anywidget
import ipywidgets
import traitlets
from IPython.display import display

from kafka_lab.views import scripts
from kafka_lab.views.cell_needs import running_cell_needs
from kafka_lab.views.cell_output import Bundle, CellOutput
from kafka_lab.views.rendering import render


class Live(ipywidgets.Widget):  # type: ignore[misc]
    """A subclass gives its traits, its `style`, and the `module` in frontend/ that draws it."""

    _shell: ClassVar[type[anywidget.AnyWidget]]
    seen = traitlets.Bool().tag(sync=True)
    """A page has shown it before."""

    def __init_subclass__(cls, module: str, style: str) -> None:
        parts = {"_esm": scripts.script(module), "_css": style, "state_id": traitlets.Unicode().tag(sync=True)}
        cls._shell = type(f"{cls.__name__}Shell", (anywidget.AnyWidget,), parts)

    def __init__(self) -> None:
        super().__init__()
        self._id: str = self.model_id
        self._view = self._shell(state_id=self._id)
        self._outputs: list[tuple[CellOutput, str]] = []
        self._result = ("", "")
        self.on_msg(self._on_message)

    def received(self, message: dict[str, Any], buffers: list[memoryview]) -> None:
        """Is called with what the script sends."""
        raise NotImplementedError

    def save_result(self, html: str, text: str) -> None:
        """What the notebook shows when it has no kernel, or is exported."""
        if (html, text) != self._result:
            self._result = html, text
            self._publish()

    def close(self) -> None:
        super().close()
        self._view.close()

    def _on_message(self, _: object, message: dict[str, Any], buffers: list[memoryview]) -> None:
        if message["action"] == "shown":
            if self.seen:  # The page was away, and has missed what was published meanwhile.
                self._publish()
            self.seen = True
        else:
            self.received(message, buffers)

    def _publish(self) -> None:
        for output, needs in self._outputs:
            output.update(self._bundle(needs))

    def _bundle(self, needs: str) -> Bundle:
        html, text = self._result
        page = render("last_result.html", id=self._id, style=scripts.style("live.css"), needs=needs, html=html)
        return {"text/html": page, "text/plain": text}

    def _ipython_display_(self) -> None:
        needs, result = running_cell_needs(), self._result
        self._outputs.append((CellOutput(self._bundle(needs)), needs))
        if self._result is not result:  # Another thread has saved one in between.
            self._publish()
        if self.comm:
            widget = {"version_major": 2, "version_minor": 1, "model_id": self._view.model_id}
            bundle = {"application/vnd.jupyter.widget-view+json": widget, "text/plain": ""}
            display(bundle, raw=True)  # type: ignore[no-untyped-call]
