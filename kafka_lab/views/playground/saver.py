"""Save as a scenario: lets a run of free play settle, and then replays it, on a thread of its own."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from kafka_lab.errors import BadInput, LabError
from kafka_lab.views.playground.player import Player
from kafka_lab.views.saved_scenario.saving import STOPPED, Saving, unused_name


class Saver:
    def __init__(self, player: Player[Any], changed: Callable[[], None]) -> None:
        """Raises BadInput for a run that no scenario file can hold, which then plays on."""
        with player.run.lock:
            if player.run.ledger is None:
                raise BadInput("This run has not begun, so there is nothing to save.")
            self._ledger = player.run.ledger
            Saving(self._ledger)
        self.status = "Finishing the run"
        self.result = ""
        """Empty until it is over."""
        self._player, self._changed, self._folder = player, changed, Path.cwd()
        self._saving: Saving | None = None
        self._cancelled = False
        self.thread = threading.Thread(target=self._save, name="kafka-lab-playground_save", daemon=True)

    def cancel(self) -> None:
        self._cancelled = True
        if self._saving:
            self._saving.cancel()

    def _save(self) -> None:
        result = "Saving failed, and no file was written."
        try:
            self._player.run.finish()
            self._player.join()
            self._saving = Saving(self._ledger)
            if self._cancelled:
                raise LabError(STOPPED)
            result = self._saving.save(lambda: unused_name(self._folder), self._show).summary
        except LabError as error:
            result = str(error)
        finally:
            self.result = result
            self._changed()

    def _show(self, text: str, fraction: float | None) -> None:
        self.status = f"Saving as a scenario. {text}"
        self._changed()
