"""Plays random overlapping faults and switch changes under free play's traffic, and judges every round.

A seed fixes what is done, and not how it comes out. `scripts/soak` runs this in a lab home of its own.
"""

import argparse
import itertools
import os
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from random import Random
from tempfile import mkdtemp

from footprint import growth, measure
from independent import stored_ids
from pydantic import TypeAdapter
from written_history import miscounts

import kafka_lab as kl
from kafka_lab.history.file import read_history
from kafka_lab.runner.plan import make_plan
from kafka_lab.runner.run import Run
from kafka_lab.runtime.waiting import NotYet, wait_until
from kafka_lab.scenarios import library
from kafka_lab.scenarios.steps import Steps, Wait
from kafka_lab.supervisor import client as supervisor

MOVES = 8
SAFE = {
    "producer.acks": "all",
    "producer.enable.idempotence": "true",
    "topic.min.insync.replicas": "2",
    "topic.unclean.leader.election.enable": "false",
    "consumer.enable.auto.commit": "false",
}
HARMLESS = {
    "producer.linger.ms": ["0", "20", "100"],
    "producer.compression.type": ["none", "lz4", "zstd"],
    "app.rate": ["50", "200", "500"],
}
RISKY = {
    "producer.acks": ["0", "1", "all"],
    "producer.retries": ["0", "3", "default"],
    "topic.min.insync.replicas": ["1", "2", "3"],
    "topic.unclean.leader.election.enable": ["true", "false"],
    "consumer.enable.auto.commit": ["true", "false"],
}
BROKERS = ("broker-1", "broker-2", "broker-3")


def random_step(random, safe):
    """No setting saves a message whose every copy is destroyed, so a safe round leaves the disks alone."""
    link = {"link": random.choice(["replication", "produce", "acks", "fetch", "controller"])}
    link |= random.choice([{}, {"broker": random.choice(BROKERS)}])
    node = random.choice([*BROKERS, *BROKERS, "controller"])
    steps = [
        *({action: node} for action in ("kill", "kill", "stop", "freeze", "isolate", "restart")),
        *({action: link} for action in ("hold", "drop", "cut")),
        {"delay": link | {"ms": random.choice([20, 200])}},
        {random.choice(["kill", "freeze", "isolate", "restart"]): "consumer"},
        {"start": "consumer"},
        {"start": "stopped"},
        {"heal": "links"},
        {"heal": "all"},
    ]
    if not safe:
        steps += [{random.choice(["cut-power", "lose-disk", "tear"]): random.choice(BROKERS)}, {"restart": "producer"}]
    return random.choice(steps)


def play(seed):
    """Even seeds have safe settings. Returns the report, and the moves that were made."""
    random, safe = Random(seed), seed % 2 == 0
    settings = {"topic.partitions": str(random.choice([1, 3]))} | (SAFE if safe else {})
    run = Run(make_plan(library.free_play(), settings, client=random.choice(["librdkafka", "java"])))
    switches, moves = HARMLESS | ({} if safe else RISKY), []
    with ThreadPoolExecutor(1) as thread:
        result = thread.submit(run.play)
        try:
            wait_until("traffic", lambda: run.phase not in ("starting", "queued") or NotYet(run.phase), 300)
            for _ in range(MOVES):
                key, step = random.choice(list(switches)), random_step(random, safe)
                change, is_switch = {key: random.choice(switches[key])}, random.random() < 0.25
                pause = Wait(conditions={"elapsed": random.choice([50, 300, 1000, 2500])})
                with suppress(kl.LabError):  # The lab may refuse, as it does a topic's change with no controller.
                    run.change(change) if is_switch else run.act(TypeAdapter(Steps).validate_python([step]))
                    moves.append(change if is_switch else step)
                    run.act([pause])
        finally:
            run.finish()
        result.result()
    return kl.Report.load(run.history), moves


def problems(report, safe):
    """A run that could not settle has to say why. What it does call lost must be so all the same."""
    stored = stored_ids(report.topic).keys()
    processed, acked = {*report.ids("delivered"), *report.ids("duplicated")}, set(report.ids("acked"))
    unread = {*report.lost["consumer"], *report.ids("failed"), *report.ids("pending")}
    wrong = {
        "the counts differ from the events": miscounts(read_history(report.history), report.counts, report.ids),
        "discarded, though no app here discards": report.ids("discarded"),
        "it did not settle, and gave no reason": not report.settled and not report.reason,
        "settled, yet pending": report.settled and report.ids("pending"),
        "called gone, but in the log": stored & {*report.lost["producer"], *report.lost["broker"]},
        "in the log, but not accounted for": stored - processed - unread,
        "called passed over, but not in the log": report.settled and set(report.lost["consumer"]) - stored,
        "acknowledged under safe settings, but lost": safe and acked & set(report.ids("lost")),
        "acknowledged under safe settings, but not in the log": safe and acked - stored,
    }
    return [f"{text}: {str(found)[:200]}" for text, found in wrong.items() if found]


def soak_round(seed):
    report, moves = play(seed)
    found = problems(report, safe=seed % 2 == 0)
    return report, [*found, f"The moves were {moves}."] if found else []


def plain_round(number):
    report = kl.run("leader-dies", client=("librdkafka", "java")[number % 2])
    return report, [] if report.lost["broker"] == list(range(100, 200)) else ["it did not lose ids 100 to 199"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30, help="no round begins after this")
    parser.add_argument("--seed", type=int, default=0, help="of the first round; each later one adds 1")
    parser.add_argument("--runs", type=int, help="play leader-dies this often, in place of random faults")
    options = parser.parse_args()
    os.environ["KAFKA_LAB_HOME"] = home = mkdtemp(prefix="kafka-lab-soak-")
    ending = time.monotonic() + options.minutes * 60
    seeds = itertools.takewhile(lambda _: time.monotonic() < ending, itertools.count(options.seed))
    totals, footprints = Counter(), []
    try:
        for number in range(options.runs) if options.runs else seeds:
            report, found = (plain_round if options.runs else soak_round)(number)
            counts = report.counts
            totals.update(rounds=1, wrong=bool(found), unsettled=not report.settled, sent=counts.sent, lost=counts.lost)
            facts = f"{counts.sent} sent, {counts.lost} lost, {counts.duplicated} duplicated, {counts.failed} failed"
            print(f"{number}: {report.seconds:.0f} s on {report.client}, {facts}. {report.reason or ''}", flush=True)
            for problem in found:
                print(f"  WRONG in {report.history}: {problem}", flush=True)
            del report
            footprints.append(measure())
    finally:
        supervisor.down()
    table, grew = growth(footprints, same_size=bool(options.runs))
    print(
        ", ".join(f"{count:,} {name}" for name, count in totals.items()),
        table,
        f"The histories are in {home}.",
        sep="\n",
    )
    sys.exit(bool(totals["wrong"] or grew))


if __name__ == "__main__":
    main()
