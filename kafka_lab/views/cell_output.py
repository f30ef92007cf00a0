"""An output of a cell that can change after the cell has ended. Jupyter saves it with the notebook."""

from typing import Any
from uuid import uuid4

from IPython.display import display

Bundle = dict[str, Any]
"""One result in several forms, by MIME type."""


class CellOutput:
    """Make it while the cell runs. Any thread may update it."""

    def __init__(self, bundle: Bundle) -> None:
        # A page that was reloaded has forgotten display ids. The extension then finds the output by this metadata.
        self._options = {"raw": True, "metadata": {"kafka-lab": (id := uuid4().hex)}}
        self._handle: Any = display(bundle, display_id=id, **self._options)  # type: ignore[no-untyped-call]

    def update(self, bundle: Bundle) -> None:
        if self._handle:  # There is none outside IPython.
            self._handle.update(bundle, **self._options)
