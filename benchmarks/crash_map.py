"""Marking an answer of 15 lines, with its crash map, beside one run of leader-dies."""

import os
from statistics import median
from tempfile import TemporaryDirectory

from check import timed
from results import machine, table

import kafka_lab as kl
from kafka_lab.course import Lesson, answers, material, syllabus
from kafka_lab.supervisor import client as supervisor

ROUNDS = 3
FIFTEEN_LINES = """
import json

def billing(consumer, process, database):
    database.execute("create table if not exists seen (id primary key)")
    while True:
        messages = consumer.consume(20, timeout=0.1)
        if not messages:
            continue
        for message in messages:
            order = json.loads(message.value())
            number = order["id"]
            with database:
                known = database.execute("select 1 from seen where id = ?", [number]).fetchone()
                if not known:
                    database.execute("insert into seen values (?)", [number])
                    process(message)
        consumer.commit(asynchronous=False)

lesson.check("charge-once", consumer_app=billing)
"""
ANSWERS = [("09-commits", "charge-once", FIFTEEN_LINES), ("14-noticing-loss", "mind-the-gap", "")]
"""The second is its lesson's solution, of 14 lines. It has auto-commit on, which takes more kills."""


def row(lesson: str, name: str, cell: str) -> list[str]:
    exercise = material.load(syllabus.built_in().find(lesson)).exercises[name]
    apps = answers.of_cell(exercise, cell or exercise.solution).apps
    baselines, markings, kills = [], [], 0

    def mark() -> int:
        card = Lesson(lesson).check(name, consumer_app=apps["consumer_app"])
        assert card.wait() and card.crash_map, repr(card)
        return card.crash_map.map.kills

    for _ in range(ROUNDS):
        baselines.append(timed(lambda: kl.run("leader-dies"))[0])
        seconds, kills = timed(mark)
        markings.append(seconds)
    baseline, marking = median(baselines), median(markings)
    return [f"`{name}`", str(kills), f"{baseline:.1f} s", f"{marking:.1f} s", f"{marking / baseline:.1f}"]


def main() -> None:
    with TemporaryDirectory() as home:
        os.environ["KAFKA_LAB_HOME"] = home
        try:
            kl.run("leader-dies")
            rows = [row(*answer) for answer in ANSWERS]
        finally:
            supervisor.down()
    print(table(["Exercise", "Kills", "`leader-dies`", "Marking", "Ratio"], rows))
    print(f"Medians of {ROUNDS}, on {machine()}.")


if __name__ == "__main__":
    main()
