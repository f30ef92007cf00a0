"""Cards that list scenarios' claims, each with a button that runs it."""

import subprocess
import sys
from collections.abc import Sequence
from functools import partial

from kafka_lab.course.cards.card import Card, RunResult
from kafka_lab.course.material import Myth
from kafka_lab.course.progress import LessonRecord
from kafka_lab.course.trials import cite
from kafka_lab.errors import LabError
from kafka_lab.runtime.releases import NeedsNewerKafka

CODE_TIMEOUT_S = 120


class ClaimsCard(Card):
    template = "claims.html"

    def __init__(self, lesson: LessonRecord, item: str = "", references: Sequence[str] = ()) -> None:
        super().__init__(lesson, item)
        self.references = references
        self.proofs: dict[str, RunResult] = {}
        self.left_out: dict[str, str] = {}
        """By claim, why the cluster's release cannot run it."""
        self.proving = ""
        for reference in references:
            cite(reference)

    def on_prove(self, reference: str) -> None:
        if reference not in self.proofs:
            self.begin(partial(self.prove, reference))

    def on_prove_again(self, history: str) -> None:
        """The button names the run to replace."""
        for reference, proof in list(self.proofs.items()):
            if proof.history.name == history:
                self.begin(partial(self.prove, reference))

    def prove(self, reference: str) -> None:
        cited, self.proving = cite(reference), reference
        self.proofs.pop(reference, None)
        self.left_out.pop(reference, None)
        try:
            self.proofs[reference] = self.play(cited.plan(), cited.problems)
        except NeedsNewerKafka as lack:
            self.left_out[reference] = str(lack)
        finally:
            self.proving = ""


class MythCard(ClaimsCard):
    """A statement to believe or not, settled by a run, by a real client's or broker's answer, or by a source."""

    template = "myth.html"

    def __init__(self, lesson: LessonRecord, name: str, myth: Myth) -> None:
        super().__init__(lesson, f"myth/{name}")
        self.myth = myth
        self.printed = ""

    def on_believe(self, belief: str) -> None:
        if self.entry.get("believed") is None:
            self.record(believed=belief == "yes", done=True)
            self.begin(self._settle)

    def on_again(self, _: str) -> None:
        if not self.busy and (believed := self.entry.get("believed")) is not None:
            self.proofs, self.left_out, self.printed = {}, {}, ""
            self.record(believed=None, first_believed=self.entry.get("first_believed", believed))

    def on_ask(self, _: str) -> None:
        if not self.printed:
            self.begin(self._ask)

    def _settle(self) -> None:
        if self.myth.code:
            self._ask()
        for reference in self.myth.claims:
            self.prove(reference)

    def _ask(self) -> None:
        self.show_status("Running the code")
        self.printed = output_of(self.myth.code)


def output_of(code: str) -> str:
    """In a process of its own, because native clients write to standard error, and a JVM starts only once."""
    try:
        done = subprocess.run(
            [sys.executable, "-u", "-c", code],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=CODE_TIMEOUT_S,
        )
    except subprocess.TimeoutExpired:
        raise LabError(f"The code did not finish in {CODE_TIMEOUT_S} s. `kafka-lab doctor` checks the lab.") from None
    return done.stdout.strip()
