"""Everything that the lab raises on purpose. The message names the cause and says what to do next."""

from collections.abc import Iterable
from difflib import get_close_matches

from kafka_lab.text import escape_controls


class LabError(Exception):
    """The lab could not do its job. The command line exits with 1."""

    def __str__(self) -> str:
        """A message may quote a file or an app's exception, and ends up on a terminal."""
        return escape_controls(super().__str__())

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of the lab's own stack, which would tell a learner nothing."""
        return f"{type(self).__name__}: {self}".splitlines()


class BadInput(LabError, ValueError):
    """A name, setting or file is wrong. The command line exits with 2."""


class AppError(LabError):
    """A producer or consumer app raised an exception. The message holds the app's own traceback."""


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The known name that was most likely meant. One that contains the word beats one that merely looks like it."""
    names, word = list(known), word.lower()
    containing = [name for name in names if len(word) > 2 and word in name.lower()]
    if containing:
        return min(containing, key=len)
    return next(iter(get_close_matches(word, names, n=1, cutoff=0.6)), None)


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence to append to an error, with its leading space, or nothing when no name comes close."""
    meant = nearest(word, known)
    return f" Did you mean {meant}?" if meant else ""
