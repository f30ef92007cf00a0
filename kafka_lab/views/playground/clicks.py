"""What the handles on a broker do, as the steps that a scenario would use."""

from kafka_lab.scenarios.conditions import Count, Counted, State
from kafka_lab.scenarios.steps import STEPS, Heal, Hold, Kill, Step, Wait

MESSAGES_BEHIND = 25


def broker_steps(action: str, broker: int, leads: bool) -> list[Step]:
    """On a quiet machine followers are hardly ever behind, so a leader's Kill lets them fall behind first."""
    step = (Kill if action == "kill-now" else STEPS[action]).model_validate(f"broker-{broker}")
    if action != "kill" or not leads:
        return [step]
    behind = (Wait(conditions=(each,)) for each in (Counted(Count.SENT, MESSAGES_BEHIND), State.ANSWERED_OR_BLOCKED))
    return [Hold(link="replication"), *behind, step, Heal(what="links")]
