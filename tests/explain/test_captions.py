from timed_history import CONSUMER, PRODUCER, TOPIC, failover, opening, stored, timed
from written_history import started

from kafka_lab.explain.captions import moments
from kafka_lab.history import events as ev
from kafka_lab.ledger.ledger import Ledger


def texts(*parts, partitions=1):
    return [moment.text for moment in moments(timed(opening(partitions=partitions), stored([0], 0), *parts))][2:]


def test_a_failover_is_described_change_by_change_with_its_traffic_folded():
    assert [moment.text for moment in moments(failover())] == [
        "The run begins with an empty topic.",
        "The producer sends messages 0 to 9. Brokers 1, 2 and 3 each store 10 records. 10 are acknowledged. "
        "The consumer processes messages 0 to 9. The group commits offset 10.",
        "Watch the leader.",
        "Replication is held.",
        "The producer sends messages 10 to 19. Broker 1 stores 10 records. 10 are acknowledged.",
        "Broker 1 is killed.",
        "Broker 2 becomes leader in epoch 1.",
        "Replication is no longer held.",
        "From now on: acks=all.",
        "The producer sends messages 20 to 29. Brokers 2 and 3 each store 10 records. 10 are acknowledged. "
        "The consumer processes messages 20 to 29. The group commits offset 20.",
        "The lab heals every fault and lets the run settle.",
        "Broker 1 is back.",
        "Broker 1 truncates 10 records that the leader does not have (offsets 10 to 19).",
        "Broker 1 stores 10 records.",
        "Broker 1 rejoins the ISR.",
        "The run has settled, and the counts are final.",
    ]


def test_each_step_names_the_picture_that_goes_with_it():
    history = failover()
    found = moments(history)
    lost = {moment.text: Ledger.of(history[: moment.index]).counts().lost for moment in found}
    assert (lost["Broker 1 is killed."], lost["Broker 2 becomes leader in epoch 1."]) == (0, 10)
    assert [moment.index for moment in found] == sorted({moment.index for moment in found})


def test_a_history_cut_off_anywhere_is_covered_to_its_end():
    history = failover(2)
    for length in range(1, len(history) + 1):
        assert moments(history[:length])[-1].index == length


def test_changes_at_one_time_share_a_step():
    outage = [ev.NodeChanged(node=node, state="down", cause="power-cut") for node in (1, 2)]
    assert texts(outage) == ["Broker 1 loses power. Broker 2 loses power."]


def test_a_repeated_refusal_is_described_once_until_the_next_fault():
    refused = ev.ProduceRefused(worker=PRODUCER, broker=1, error="NOT_ENOUGH_REPLICAS")
    captions = texts(refused, refused, ev.NodeChanged(node=3, state="frozen"), refused)
    assert captions == ["Broker 1 refuses a write with NOT_ENOUGH_REPLICAS.", "Broker 3 is frozen.", captions[0]]


def test_with_several_partitions_a_caption_says_which():
    captions = texts(
        ev.PartitionState(topic=TOPIC, partition=1, leader=ev.NO_LEADER, isr=(1,)),
        ev.PartitionState(topic=TOPIC, partition=1, leader=3, epoch=2, isr=(3,)),
        ev.Assigned(worker=CONSUMER, topic=TOPIC, partitions=(1,)),
        partitions=2,
    )
    assert captions == [
        "Partition 1 has no leader.",
        "Broker 3 becomes leader of partition 1 in epoch 2, although it was out of sync.",
        "The consumer now reads partition 1.",
    ]


def test_a_worker_has_a_number_once_its_role_has_several():
    killed = ev.WorkerChanged(worker=CONSUMER, state="killed")
    assert texts(killed) == ["The consumer is killed."]
    assert texts(ev.WorkerChanged(worker="consumer-2", state="started"), killed) == [
        "Consumer 2 starts.",
        "Consumer 1 is killed.",
    ]


def test_the_end_is_the_last_step_even_after_a_trickle_of_free_play():
    first = started(scenario="free-play", topics={"main": TOPIC}, free_play=True)
    history = [first, ev.Settling(t=1), ev.Committed(t=2, topic=TOPIC, offset=7), ev.RunEnded(t=3, settled=True)]
    captions = [moment.text for moment in moments(history)]
    assert captions[-2:] == ["The group commits offset 7.", "The run has settled, and the counts are final."]
