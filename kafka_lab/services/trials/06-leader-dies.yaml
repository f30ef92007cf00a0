happens: The leader of the topics that the service writes dies while its followers are behind.
button: Kill the leader
needs: [replicas]
steps:
  - send: good
  - wait: caught-up
  # The write waits at the proxy, so that the followers fall behind for less time than they may.
  - hold: produce
  - send: good
  - wait: {until: intercepted, missed: The service sent no write to Kafka.}
  - hold: replication
  - heal: produce
  - wait: {until: stored, ms: 1500, missed: The service's write did not reach the leader in time.}
  - wait: {until: quiet, ms: 700}
  - kill: leader
  - heal: links
  - wait: {until: new-leader, missed: No follower was in sync to take over.}
  - heal: all
cures:
  lost:
    says: Write with acks=all, to a topic with min.insync.replicas=2, and check the result of each write.
    lesson: 04-acks
  duplicated:
    says: Set enable.idempotence=true, and leave the retries to the client.
    lesson: 05-retries-and-duplicates
