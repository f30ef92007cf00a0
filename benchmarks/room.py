"""`kafka-lab results` on 500 made-up learners who have all been through the whole course, beside one of them."""

import os
import random
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from results import machine, table, timed

from kafka_lab.course import material, syllabus
from kafka_lab.course.progress import ProgressFile
from kafka_lab.course.room.exporting import results_of

LEARNERS, ROUNDS = 500, 3


def write_results(folder: Path) -> None:
    progress, chance = ProgressFile(syllabus.built_in()), random.Random(0)
    for notebook in progress.course.notebooks:
        progress.open_lesson(notebook.name, needs := material.load(notebook).needs)
        for item in needs:
            progress.record(notebook.name, item, done=True)
    results = results_of(progress, "Learner")
    for number in range(LEARNERS):
        results.name = f"Learner {number}"
        for lesson in results.lessons:
            for exercise in lesson.exercises:
                exercise.passed, exercise.tries = chance.random() < 0.8, chance.randint(1, 5)
            for vote in lesson.votes:
                vote.chose, vote.answer = chance.choice(vote.choices), vote.choices[0]
                vote.right = vote.chose == vote.answer
        (folder / f"{number}.json").write_text(results.text, encoding="utf-8")


def main() -> None:
    with TemporaryDirectory() as home:
        os.environ["KAFKA_LAB_HOME"] = home
        (folder := Path(home, "results")).mkdir()
        write_results(folder)

        def seconds(path: Path) -> float:
            command = [sys.executable, "-m", "kafka_lab", "results", path, "--html", "room.html", "--csv", "room.csv"]
            return timed(lambda: subprocess.run(command, cwd=home, capture_output=True, check=True))[0]

        one, every = (median(seconds(path) for _ in range(ROUNDS)) for path in (folder / "0.json", folder))
    print(machine(), end="\n\n")
    print(table(["1 file", f"{LEARNERS} files", "Ratio"], [[f"{one:.1f} s", f"{every:.1f} s", f"{every / one:.1f}"]]))


if __name__ == "__main__":
    main()
