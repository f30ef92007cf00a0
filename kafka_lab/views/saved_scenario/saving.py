"""Plays the scenario that a run of free play comes to, and then writes its file."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from os.path import lexists
from pathlib import Path
from tempfile import TemporaryDirectory

from kafka_lab.errors import BadInput, LabError
from kafka_lab.ledger.ledger import Ledger
from kafka_lab.runner.plan import Plan, make_plan
from kafka_lab.runner.run import Run
from kafka_lab.runner.undisturbed import play_undisturbed
from kafka_lab.runtime.progress import Progress
from kafka_lab.scenarios.files import read_scenario
from kafka_lab.scenarios.steps import MOST_STEPS
from kafka_lab.text import escape_controls
from kafka_lab.views.saved_scenario.clicks import Recording
from kafka_lab.views.saved_scenario.new_file import check_new_file, write_new_file
from kafka_lab.views.saved_scenario.script import Script, script_of
from kafka_lab.views.saved_scenario.text import DIFFERS, run_in_words, scenario_text
from kafka_lab.views.saved_scenario.verdict import OTHER, Verdict, judge, trouble_in

REPLAYS, MOST_REPLAYS = 3, 5
"""The second number is for runs in which timing plays a part."""
STOPPED = "Saving was stopped, and no file was written."


@dataclass(frozen=True)
class SavedScenario:
    file: Path
    same_harm: bool
    claim: str | None
    """Its name: `harm`, `no-harm`, or `replay` if the scenario does not show what the run did."""
    expect: dict[str, int | str]
    summary: str

    def __repr__(self) -> str:
        return self.summary


def unused_name(folder: Path) -> Path:
    names = (folder / f"incident{f'-{number}' * (number > 1)}.yaml" for number in count(1))
    return next(path for path in names if not lexists(path))


class Saving:
    """One thread calls `save`, and any other may cancel it."""

    def __init__(self, run: Ledger) -> None:
        """Raises BadInput for a run that no scenario file can hold. It needs no cluster."""
        self._run, self._script = run, script_of(Recording(run))
        self._plan = _plan(self._script, run)
        self._replay: Run | None = None
        self._cancelled = False

    def cancel(self) -> None:
        self._cancelled = True
        if self._replay:
            self._replay.cancel()

    def save(self, name: Callable[[], Path], progress: Progress) -> SavedScenario:
        """`name` is asked again after the replays, since a file can have appeared meanwhile."""
        check_new_file(name())
        replays: list[Ledger] = []
        for wanted in (MOST_REPLAYS,) if self._script.by_hand else (REPLAYS, MOST_REPLAYS):
            while len(replays) < wanted and not any(map(trouble_in, replays)):
                replays.append(self._play(_numbered(progress, len(replays), wanted)))
            verdict = judge(self._run, replays, self._plan)
            if not verdict.has_range:
                break
        write_new_file(path := name(), scenario_text(self._script, self._run, verdict, len(replays)))
        summary = escape_controls(self._summary(path, verdict, len(replays)))
        return SavedScenario(path.absolute(), verdict.same, verdict.name or None, verdict.expect, summary)

    def _play(self, progress: Progress) -> Ledger:
        def new_run() -> Run:
            self._replay = Run(self._plan, progress)
            if self._cancelled:
                raise LabError(STOPPED)
            return self._replay

        try:
            ledger = play_undisturbed(new_run).ledger
        finally:
            if self._cancelled:
                raise LabError(STOPPED)
        assert ledger
        return ledger

    def _summary(self, path: Path, verdict: Verdict, replays: int) -> str:
        saved = f"Saved {path.name} in {path.absolute().parent}."
        parts = [saved, *([] if verdict.same else [DIFFERS]), run_in_words(self._run), *verdict.remarks]
        if verdict.name:
            parts.append(f'The claim "{verdict.name}" held in {replays} replays: {verdict.says}')
        if verdict.name == OTHER and any(count for kind, count in verdict.expect.items() if kind != "sent"):
            parts.append('If that is the harm that you want to show, rename the claim to "harm".')
        return " ".join(parts)


def _numbered(progress: Progress, done: int, total: int) -> Progress:
    return lambda text, part: progress(f"Replay {done + 1} of {total}: {text}", (done + (part or 0)) / total)


def _plan(script: Script, run: Ledger) -> Plan:
    """From the file's own text, so that the replays play what the user will."""
    if (steps := sum(isinstance(line, dict) for line in script.lines)) > MOST_STEPS:
        raise BadInput(
            f"This run comes to {steps:,} steps, and a scenario takes at most {MOST_STEPS:,}. "
            "Start a new run with only the faults that matter."
        )
    with TemporaryDirectory() as folder:
        draft = Path(folder, "replay.yaml")
        draft.write_text(scenario_text(script, run), encoding="utf-8")
        try:
            return make_plan(read_scenario(draft))
        except BadInput as error:
            cause = str(error).partition(": ")[2] if str(error).startswith(str(draft)) else error
            raise BadInput(f"This run does not make a valid scenario. {cause}") from None
