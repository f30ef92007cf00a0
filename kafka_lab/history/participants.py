"""Who acts in a run."""

from functools import cached_property, lru_cache
from typing import Any, Literal, cast

Role = Literal["producer", "stage", "consumer", "service"]


class ParticipantId(str):
    """`consumer-2.3` is the third process in the slot `consumer-2`. The first is `consumer-2` itself.

    A slot or a role alone stands for all its processes. It is a string, since histories and client ids hold it as one.
    """

    @cached_property
    def role(self) -> Role:
        return cast(Role, self.partition("-")[0])

    @cached_property
    def slot(self) -> "ParticipantId":
        """The name that a process shares with those that replace it."""
        return parse_id(self.partition(".")[0])

    @property
    def generation(self) -> int:
        return int(self.partition(".")[2] or 1)

    @property
    def in_words(self) -> str:
        """`the consumer` for a role, and `consumer 2` for a slot."""
        return f"the {self}" if self == self.role else self.replace("-", " ")

    @classmethod
    def of(cls, role: Role, number: int = 1, generation: int = 1) -> "ParticipantId":
        return cls(f"{role}-{number}").in_generation(generation)

    def in_generation(self, generation: int) -> "ParticipantId":
        return self.slot if generation == 1 else parse_id(f"{self.slot}.{generation}")

    def includes(self, other: "ParticipantId") -> bool:
        """Whether a fault that is aimed at this id strikes `other`. The empty id includes everyone."""
        return self in ("", other.role, other.slot, other)

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema  # Workers use ids, and never load pydantic.

        return core_schema.no_info_after_validator_function(parse_id, core_schema.str_schema())


ANYONE = ParticipantId("")
parse_id = lru_cache(maxsize=1000)(ParticipantId)
"""The events of one participant then share one id, which is parsed once."""
