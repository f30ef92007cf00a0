"""How work that takes a while reports on itself."""

from collections.abc import Callable

Progress = Callable[[str, float | None], None]
"""Takes what is being done, and the fraction that is complete where that is known."""
