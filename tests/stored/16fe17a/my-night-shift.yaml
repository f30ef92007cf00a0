# What happened to us on the night shift, as far as I can rebuild it.
format: 1
name: night-shift
question: The leader died, and then the consumer. Which orders are gone?
happens: Two crashes in one night.
producer: {acks: 1, idempotence: off, linger.ms: 5}
consumer:
  enable.auto.commit: false
  auto.offset.reset: earliest
topic: {partitions: 1, replicas: 3, min.isr: 2}
app: {batch: 10, consumer: commit_after_work}
controls: [producer.acks, topic.min.insync.replicas]
steps:
  - say: A quiet evening.
  - delay: {link: acks, ms: 20}
  - send: {count: 6, keys: [tea, coffee], rate: 100}
  - wait: replicated
  - wait: {processed: 6}
  - heal: links
  - hold: replication
    label: lag
  - send: 4
  - wait: answered-or-blocked
  - kill: leader
    label: crash
  - heal: links
  - wait: new-leader
  - start: stopped
  - wait: in-sync
  - set: {producer.linger.ms: 10}
  - slow: {ms: 2}
  - stall: {at: 13, point: after-effect}
  - send: 6
  - wait: stalled
  - wait: [committed, elapsed: 200]
  - kill: consumer
  - start: {target: consumer}
  - wait: caught-up
claims:
  - name: harm
    says: What only the leader had is gone, and the consumer repeats itself.
    expect: {sent: 16, lost.broker: 4, duplicated.consumer: 1..10}
    events: [truncated]
    never: [fatal]
  - name: acks-all
    says: With acks=all nothing is lost.
    with: {producer.acks: all}
    expect: {lost: 0, duplicated: 1..}
    java:
      with: {producer.enable.idempotence: true}
      expect: {duplicated.producer: 0}
  - name: no-lag
    says: Followers that keep up save the orders.
    clients: [librdkafka]
    replace:
      lag: [say: The followers keep up.]
      crash: [wait: replicated, stop: leader]
    expect: {lost: 0, failed: ..4}
  - name: quiet
    says: With no crash every order arrives once.
    with: {producer.acks: default}
    steps:
      - send: 5
      - wait: answered
    expect: {delivered: 5}
    settles: true
