questions:
  three-guarantees:
    theme: Guarantees
    ask: Explain the delivery semantics at-most-once, at-least-once and exactly-once.
    points:
      - At-most-once may lose a message, but never duplicates it. At-least-once may duplicate it, but never loses it.
      - The difference is whether you retry when you do not know if a step succeeded.
      - Exactly-once is at-least-once plus deduplication or a transaction. It covers only the systems that take part.
    answer: >-
      After a crash or a timeout, you do not know whether the last step succeeded. If you do not retry, you may lose the
      message. That is at-most-once. If you retry, you may duplicate it. That is at-least-once. Exactly-once semantics (EOS)
      also retries, but uses deduplication or a transaction so that the duplicate has no effect. The guarantee is end to end,
      so the producer, the topic and the consumer must all support it.
    wrong: “It is a setting, and Kafka is exactly-once if you turn it on.” No Kafka setting covers the writes to your database.
    follow_up: Which would you choose for metrics, and which for payments?
    follow_up_answer: >-
      At-most-once is often enough for metrics, because the next sample replaces a lost one. Payments need at-least-once with
      an idempotent consumer.
    claims: [consumer-crash/commit-before, consumer-crash/commit-after, idempotent-consumer/ids-in-database]

  no-loss:
    theme: Guarantees
    ask: How do you make sure that no message is lost, from end to end?
    points:
      - "Producer: `acks=all` and idempotence. Check every delivery report, and flush before exit."
      - "Topic: replication factor 3, `min.insync.replicas=2`, no unclean leader election, and enough retention."
      - "Consumer: commit after processing, never commit past a failed message, and set `auto.offset.reset=earliest`."
      - This can cause duplicates, so the consumer must be idempotent.
    answer: >-
      I protect three places. The producer uses `acks=all` with idempotence, and handles every failed send. The topic has
      replication factor 3, `min.insync.replicas=2` and no unclean leader election. The consumer commits offsets only after
      processing, and starts new partitions at `earliest`. That gives at-least-once, so I deduplicate by message id. If the
      message belongs to a database write, I add a transactional outbox.
    wrong: “Set `acks=all`.” That protects only one of the three places, and only if the topic's settings are also right.
    follow_up: With all of that in place, what can still lose a message?
    follow_up_answer: >-
      All in-sync replicas can lose their disks or their power at the same time. If the ISR had shrunk, that is only two
      brokers. Retention can also delete a message before a slow consumer reads it.
    claims: [leader-dies/acks-all, shrunken-isr/min-isr-2, consumer-crash/commit-after, power-loss/harm]

  detecting-loss:
    theme: Guarantees
    ask: How would you find out that you are losing messages?
    points:
      - Give each message an id or a sequence number at its source, and reconcile the ids at the destination.
      - Consumer lag and offsets do not show loss.
      - Also monitor the warning signs, such as send errors, a shrinking ISR and the age of the backlog.
    answer: >-
      Most losses raise no error, so I use reconciliation. The source records the id of each message, and a job compares those
      ids with the ids that the consumer has processed. Kafka's offsets cannot replace that, because a message that was never
      stored leaves no gap, and truncated offsets are used again. Metrics such as `UnderReplicatedPartitions` only warn me that
      loss has become more likely.
    wrong: “Lag is zero, so nothing is missing.” Lag shows how far the consumer has moved. It does not show which messages were processed.
    follow_up: Is a gap in the offsets a sign of loss?
    follow_up_answer: Not by itself. A consumer also sees gaps because of compaction, transaction markers and aborted transactions.
    claims: [skipped-failure/harm, ignored-errors/harm]

  tests-pass:
    theme: Guarantees
    ask: We sent a million messages in staging and lost none. Is our configuration safe?
    points:
      - If nothing fails, even unsafe settings deliver every message.
      - The test must inject faults while messages are in flight.
      - The test must compare ids, because one loss and one duplicate give the correct total.
    answer: >-
      That test shows that the system works when nothing fails, and `acks=0` would pass it too. Durability settings matter only
      during a failure, so I would inject faults. I would kill a leader while its followers are behind, cut a connection before
      the acknowledgement, and kill the consumer in the middle of a batch. Then I would compare the ids that were sent with the
      ids that were processed.
    wrong: “Yes, a million is a large sample.” None of those messages met a failure, so the test says nothing about failures.
    follow_up: You kill the leader under load with `acks=1`, and lose nothing. Is it safe now?
    follow_up_answer: >-
      No. On a fast network the followers are only milliseconds behind, so the test can easily miss the moment of risk. Slow
      down replication first, and then kill the leader.
    claims: [no-fault/careless, leader-dies/harm]

  rabbitmq:
    theme: Guarantees
    ask: How do Kafka and RabbitMQ differ in the ways that they lose messages?
    points:
      - Both can lose messages in the producer, in the broker and in the consumer.
      - Publisher confirms correspond to `acks`. Quorum queues correspond to a replicated topic.
      - A RabbitMQ queue deletes each message when it is acknowledged. A Kafka group commits one offset per partition, and the log stays.
    answer: >-
      The three places are the same. In RabbitMQ I need publisher confirms, a quorum queue and manual acknowledgements. The
      main difference is the consumer. RabbitMQ tracks each message, and redelivers it after a rejection or a disconnect. A
      quorum queue drops it after 20 redeliveries by default, so I add a dead-letter exchange. A Kafka group commits one offset
      per partition, so a commit can skip a failed message, but I can replay the log.
    wrong: “RabbitMQ is in memory and Kafka is on disk, so only Kafka is safe.” Both can write to disk, and both lose messages with the wrong settings.
    follow_up: Can Kafka acknowledge single messages?
    follow_up_answer: >-
      Yes, with a share group (KIP-932, Queues for Kafka). The broker redelivers a released message on its own, up to five
      deliveries by default. A share group does not guarantee order.
    claims: [rabbit-publish/confirms, rabbit-restart/both, rabbit-ack/manual, skipped-failure/harm]

  acks:
    theme: Sending
    ask: What does each `acks` level wait for, and which is the default?
    points:
      - "`acks=0` waits for nothing. `acks=1` waits until the leader has appended the message to its log."
      - "`acks=all` waits for every replica that is in the ISR at that moment."
      - The default is `all` in librdkafka, and in Java since Kafka 3.0.
    answer: >-
      With `acks=0` the broker sends no response, so the producer does not notice a lost request. With `acks=1` the leader
      responds when it has appended the message. If it dies before a follower has fetched the message, the message is lost.
      With `acks=all` the leader responds when all current in-sync replicas have it. That is the default. The Java client used 1
      until Kafka 3.0 changed it with KIP-679.
    wrong: “`all` waits for every replica”, or “for a majority”. It waits for the ISR, which can be only the leader.
    follow_up: Does `acks=1` get a message to consumers sooner?
    follow_up_answer: >-
      No. Consumers read only up to the high watermark, which waits for the ISR with any value of `acks`. Only the producer gets
      its response sooner.
    claims: [fire-and-forget/harm, leader-dies/harm, leader-dies/acks-all]

  send-returned:
    theme: Sending
    ask: "`send()` returned without an exception. Has the message been delivered?"
    points:
      - Not necessarily. Usually it is only in a buffer in the producer's memory.
      - The result arrives later, in a callback or a future, and the application must check it.
      - Flush or close the producer before exit. A killed process still loses its buffer.
    answer: >-
      I do not know yet, because `send()` is asynchronous. It puts the message in a buffer, and a background thread sends it
      in a batch. The result arrives in the callback or the future. Java reports even a `RecordTooLargeException` there, so if
      I ignore the result, the message is lost silently. If the process exits without a flush, the buffer is lost too. I count
      a message as sent only after a successful delivery report.
    wrong: “Yes, because we use `acks=all`.” That setting decides when the delivery report says success. It does not make `send()` wait.
    follow_up: Why not wait for each send?
    follow_up_answer: >-
      It is safe, but it costs one round trip per message and prevents batching. A callback gets the same information. In
      Python, callbacks run only when you call `poll()` or `flush()`.
    claims: [exit-without-flush/harm, ignored-errors/harm, ignored-errors/callback]

  timeout:
    theme: Sending
    ask: A send failed with a timeout. Was the message stored?
    points:
      - The outcome is unknown. The request may have been lost, or only the response.
      - If the application sends the message again, it can create a duplicate, even with idempotence.
      - So the message needs its own id, and the consumer deduplicates by that id.
    answer: >-
      The outcome is unknown. Java's `TimeoutException`, "Expiring N record(s)", only means that the producer stopped waiting.
      The broker may have stored the message, and only the acknowledgement was lost. If I drop the message, I may lose it. If I
      send it again, I may duplicate it, because the idempotent producer treats it as a new message. So I send it again with
      the same business id, and the consumer deduplicates.
    wrong: “It failed, so it is not in Kafka.” Then you tell the customer that the purchase failed, and billing may still charge it.
    follow_up: Which errors do mean that it was not stored?
    follow_up_answer: >-
      An error before the message entered the buffer, such as Python's `BufferError`. Also a definite rejection, such as
      `RecordTooLargeException`, if no earlier attempt has an unknown outcome.
    claims: [lost-ack/no-retries, application-resend/harm]

  retries-duplicate:
    theme: Sending
    ask: How can a producer's retry create a duplicate?
    points:
      - The write succeeds, but its acknowledgement is lost.
      - The producer cannot distinguish that from a lost request, so it sends the batch again.
      - Without idempotence, the broker appends the batch again at new offsets.
    answer: >-
      The leader stores a batch, and the connection breaks before the acknowledgement reaches the producer. For the producer,
      this looks the same as a request that never arrived, so it retries. Without idempotence, the batch has no producer id or
      sequence number, so the broker cannot recognize it. The log then has two copies at different offsets.
    wrong: “Turn retries off.” Then you get failed sends instead of duplicates, and some of those messages were in fact stored.
    follow_up: Can the consumer deduplicate these by offset?
    follow_up_answer: No, because the two copies have different offsets. The consumer needs an id inside the message.
    claims: [lost-ack/harm, lost-ack/no-retries]

  idempotence:
    theme: Sending
    ask: How does the idempotent producer work?
    points:
      - The producer gets a producer id, and gives its records sequence numbers per partition.
      - The leader acknowledges a duplicate batch without storing it again, and rejects a batch that would leave a gap.
      - It needs `acks=all`, retries, and at most five requests in flight per connection.
    answer: >-
      It came with KIP-98. Each batch carries a producer id, an epoch and a sequence number for its partition. The leader
      remembers each producer's last five batches in that partition. If a retry matches one of them, the leader acknowledges it
      without appending it. If a batch would leave a gap, the leader rejects it with `OUT_OF_ORDER_SEQUENCE_NUMBER`, which
      preserves order. The numbers are stored in the log, so this also works after a failover.
    wrong: “The broker compares keys or contents.” It compares only the producer id, the epoch and the sequence numbers.
    follow_up: Why at most five requests in flight?
    follow_up_answer: The broker remembers five batches per producer and partition. It could not recognize the retry of an older batch.
    claims: [lost-ack/idempotence, retry-reorder/idempotence]

  idempotence-misses:
    theme: Sending
    ask: Idempotence is on, and you still see duplicates. Where do they come from?
    points:
      - The application sent the message again, so the message got a new sequence number.
      - The producer restarted and got a new producer id.
      - The consumer processed the same record twice.
    answer: >-
      Idempotence removes only the duplicates from the client's own retries, within one producer instance. If my code calls
      `send()` again, or the process restarts and sends its input again, the broker sees new messages. Idempotence also does
      not help when a consumer crashes before it commits. To find the cause, I look at the offsets. Two different offsets mean
      that the producer wrote twice. One offset means that the consumer read twice.
    wrong: “That cannot happen, because idempotence is exactly-once.” It covers only retries between one producer and the broker.
    follow_up: Which single measure covers all three cases?
    follow_up_answer: An idempotent consumer. The source gives each message an id, and the consumer stores that id in the same transaction as the effect.
    claims: [application-resend/harm, application-resend/restart, application-resend/idempotent-consumer]

  how-many-retries:
    theme: Sending
    ask: What would you set `retries` to?
    points:
      - Keep the default. It is 2147483647, so a value such as 3 or 10 reduces the retries.
      - "`delivery.timeout.ms` is the real limit: two minutes by default in Java, and five in librdkafka."
      - The application still needs a plan for messages that time out.
    answer: >-
      I keep the default and set `delivery.timeout.ms`, which KIP-91 added for this purpose. I care how long an outage the
      producer survives, and not how many attempts it makes. Three retries can be used up in about a second, and a failover
      after a crash takes longer. When the delivery timeout expires, the callback gets an error, and the application must save
      the message somewhere else.
    wrong: “Ten, to be safe.” The default is more than two billion, so ten is less safe.
    follow_up: Do unlimited retries make `acks=1` safe?
    follow_up_answer: No. `acks=1` loses messages that the leader has already acknowledged, and the producer never retries an acknowledged message.
    claims: [retries-run-out/harm, retries-run-out/unlimited, retries-run-out/timeout, leader-dies/retries]

  outage:
    theme: Sending
    ask: The whole cluster is down for a minute. What does your producer do?
    points:
      - It buffers the messages, and delivers them late if the brokers return within `delivery.timeout.ms`.
      - When the buffer is full, Java blocks for up to `max.block.ms`, and Python raises `BufferError`.
      - The buffer is in memory, so a crash during the outage loses it.
    answer: >-
      At first I see no failed sends. Messages wait in the buffer, and the producer sends them when the brokers return. A
      message that waits longer than `delivery.timeout.ms` fails with a timeout. A full buffer causes backpressure: Java's
      `send()` blocks for up to `max.block.ms` and then fails, and Python's `produce()` raises `BufferError` immediately. If I
      must accept purchases during an outage, I write them to an outbox on disk first.
    wrong: “`send()` is asynchronous, so it never blocks.” In Java it blocks while it waits for buffer space or for metadata.
    follow_up: A stale message must never be processed. Is `retries=0` enough?
    follow_up_answer: >-
      No. A message that is still in the buffer has not had its first attempt, so the producer sends it after the outage. Use
      a shorter delivery timeout, and make the consumer check the age of each message.
    claims: [send-during-outage/harm, send-during-outage/timeout, send-during-outage/buffer-blocks]

  client-defaults:
    theme: Sending
    ask: A service is ported from Java to Python with the same settings. What changes?
    points:
      - Idempotence is on by default in Java, and off in librdkafka.
      - Java auto-commits inside `poll()` and `close()`. librdkafka also commits from a background timer, possibly before processing ends.
      - The default partitioners differ, and so do the default isolation levels.
    answer: >-
      The defaults change, because confluent-kafka is built on librdkafka. There, idempotence is off, keys are hashed with CRC32
      instead of murmur2, and the isolation level is `read_committed`. Its auto-commit also runs on a background timer. So if
      the process is killed in the middle of a batch, the Java loop duplicates messages, but the same loop in Python can lose
      them. I set all four explicitly.
    wrong: “Nothing, because the guarantees come from the broker.” Many of them depend on the client's settings.
    follow_up: What does `acks=1` do to Java's default idempotence?
    follow_up_answer: >-
      It turns idempotence off, and only logs that at INFO level. If you also set `enable.idempotence=true` explicitly, the
      constructor throws a `ConfigException`.
    claims: [lost-ack/defaults, consumer-crash/harm, consumer-crash/harm on java, key-moves/two-clients]

  order:
    theme: Order
    ask: What ordering does Kafka guarantee?
    points:
      - Kafka guarantees order within one partition, but not across partitions.
      - Messages with the same key go to the same partition, so they stay in order.
      - A total order needs a single partition, which allows only one active consumer per group.
    answer: >-
      Consumers read a partition in the order in which it was written. There is no order across partitions. So my key is the
      entity whose events must stay in sequence, such as the account id. That works under three conditions: the producer is
      idempotent, the number of partitions does not change, and the consumer does not process one key on several threads.
    wrong: “A topic is first in, first out.” That is true only for a topic with one partition.
    follow_up: Two producers write the same key. In which order are their messages stored?
    follow_up_answer: In the order in which the leader appended them. That can differ from the order in which the events happened.
    claims: [retry-reorder/three-partitions, retry-reorder/order-by-key, retry-reorder/one-partition]

  retry-reorder:
    theme: Order
    ask: There is one producer and one partition, and the messages are out of order. How can that happen?
    points:
      - Several requests were in flight. An earlier one failed, and a later one succeeded.
      - The retry of the earlier batch was appended after the later batch.
      - Idempotence prevents this, with up to five requests in flight.
    answer: >-
      The producer sends batch two before it has the response for batch one. Suppose that batch one fails with a transient
      error, such as `NOT_ENOUGH_REPLICAS`, and batch two succeeds. The retry of batch one is then appended after batch two.
      With idempotence, the broker sees the gap in the sequence numbers and rejects batch two as well. The producer then sends
      both again, in order.
    wrong: “You must set `max.in.flight.requests.per.connection=1`.” That is needed only without idempotence, and it reduces throughput.
    follow_up: Does idempotence keep the order when the application itself sends a failed message again?
    follow_up_answer: No. For the client that is a new message, so it is stored after everything that was sent in the meantime.
    claims: [retry-reorder/harm, retry-reorder/idempotence]

  key-partition:
    theme: Order
    ask: Does a key always go to the same partition?
    points:
      - Only while the number of partitions stays the same.
      - Only if every producer uses the same partitioner.
      - Existing messages do not move, so a key's new messages can overtake its old ones.
    answer: >-
      No. The default partitioner takes the hash of the key modulo the number of partitions. If I add a partition, many keys
      map to a different partition. Their earlier messages stay in the old partition, so a consumer may read the new ones
      first. Also, Java hashes with murmur2 and librdkafka with CRC32 by default, so two services can send the same key to
      different partitions.
    wrong: “Yes, the broker keeps track of it.” The producer chooses the partition, and the broker does not check that choice.
    follow_up: How do you add partitions without breaking the order?
    follow_up_answer: >-
      Pause the producers, wait until the consumer lag is zero, and then add the partitions. Check first that the consumers use
      `auto.offset.reset=earliest`. With `latest`, they can skip the first messages of each new partition.
    claims: [key-moves/harm, key-moves/two-clients, key-moves/one-partitioner]

  isr:
    theme: Replication
    ask: What is the ISR?
    points:
      - The in-sync replicas are the leader and the followers that have caught up with it recently.
      - A follower is removed if it has not caught up for `replica.lag.time.max.ms`, 30 seconds by default.
      - "`acks=all` waits for the ISR, and the controller normally elects the next leader from it."
    answer: >-
      The ISR is the set of in-sync replicas. It contains the leader, and each follower that has reached the leader's log end
      offset within the last 30 seconds, by default. It has two purposes. An `acks=all` write waits for all its members, and
      the controller elects the next leader from it. So the new leader has every write that was acknowledged with `acks=all`.
      The ISR can shrink to only the leader.
    wrong: “The replicas that have exactly the same data as the leader.” An in-sync follower can be many seconds behind.
    follow_up: A follower hangs. What do `acks=all` producers notice?
    follow_up_answer: >-
      Their writes wait until that follower is removed from the ISR. Then the writes continue, if the ISR still has at least
      `min.insync.replicas` members.
    claims: [shrunken-isr/harm, leader-dies/harm]

  min-isr:
    theme: Replication
    ask: What does `min.insync.replicas` do?
    points:
      - It is the minimum size of the ISR. If the ISR is smaller, the leader rejects `acks=all` writes.
      - It is not the number of replicas that a write waits for. A write waits for the whole ISR.
      - It is a topic or broker setting, and the default is 1.
    answer: >-
      Without it, `acks=all` can mean a single broker, because the ISR can shrink to only the leader. When the ISR is smaller
      than `min.insync.replicas`, the leader rejects `acks=all` writes with `NotEnoughReplicasException`. The producer retries
      them until its delivery timeout. So the setting trades availability for durability. With replication factor 3, I set it
      to 2. It does not reject writes with `acks=1`.
    wrong: “The leader responds as soon as two replicas have the message.” If three replicas are in sync, it waits for all three.
    follow_up: The replication factor is 1, and `min.insync.replicas=2`. What happens to `acks=all` writes?
    follow_up_answer: Since Kafka 3.7 they succeed, because the broker caps the setting at the replication factor. Older brokers rejected them.
    claims: [shrunken-isr/min-isr-2, shrunken-isr/capped]

  three-replicas:
    theme: Replication
    ask: The replication factor is 3, and `min.insync.replicas=2`. How many broker failures do you survive?
    points:
      - "`acks=all` writes continue with one broker down, and stop with two."
      - An acknowledged write is on at least two brokers, so it survives the loss of any one disk.
      - Availability and durability need separate answers.
    answer: >-
      For availability, one. With two brokers down, the ISR is smaller than `min.insync.replicas`, so `acks=all` writes fail.
      For durability, an acknowledged write is on every replica that was in sync. That is usually three replicas, and at least
      two. So I can always lose one disk, and I can lose two only if the ISR was full. This assumes that a majority of the
      KRaft controllers stays up.
    wrong: “Two, because one copy is left.” That replica accepts no `acks=all` writes, and it may have been out of sync.
    follow_up: Why not two replicas with `min.insync.replicas=2`, or three replicas with 3?
    follow_up_answer: Then `acks=all` writes stop whenever one of those brokers is down, which includes every rolling restart.
    claims: [disk-lost/one-of-three-down, disk-lost/two-of-three-down, rolling-restart/two-replicas]

  leader-dies:
    theme: Replication
    ask: Walk me through what happens when a partition's leader dies.
    points:
      - The controller gets no more heartbeats from the broker. It elects a new leader from the ISR, with a higher leader epoch.
      - Clients refresh their metadata, and producers retry the writes that were not acknowledged.
      - The old leader returns as a follower, and truncates the records that the new leader does not have.
    answer: >-
      After the broker's session timeout, nine seconds by default, the controller elects a new leader from the ISR and increases
      the leader epoch. Clients get a disconnect or `NOT_LEADER_OR_FOLLOWER`, refresh their metadata and retry. When the old
      leader returns, it truncates the records that the new leader does not have. With `acks=all` those records were never
      acknowledged, so the producer has sent them again. With `acks=1` they are lost.
    wrong: “The replicas vote, and the missing messages are merged in later.” The controller chooses the leader, and Kafka never merges logs.
    follow_up: Is a graceful restart safe with `acks=1`?
    follow_up_answer: No. In a controlled shutdown, the controller moves leadership to an in-sync follower without waiting for it to catch up.
    claims: [leader-dies/harm, leader-dies/acks-all, rolling-restart/harm]

  unclean:
    theme: Replication
    ask: What is an unclean leader election, and would you allow it?
    points:
      - No replica that is known to be complete is available, so an out-of-sync replica becomes leader.
      - Acknowledged messages can be lost, and their offsets are used again.
      - It is off by default. The partition then stays offline until a complete replica returns.
    answer: >-
      When all in-sync replicas are down, Kafka can wait for one to return, or it can elect an out-of-sync replica.
      `unclean.leader.election.enable` allows the second choice. The partition is available sooner, but every record that the
      new leader lacks is lost, even if it was acknowledged with `acks=all`. I allow it where availability matters more than
      complete data, such as for metrics. I never allow it for payments.
    wrong: “It is the election after an unclean shutdown.” The term describes which replica is elected, and not how the old leader stopped.
    follow_up: It is off, and the only in-sync broker will never return. What do you do?
    follow_up_answer: >-
      I force an unclean election for that partition with `kafka-leader-election.sh`, and accept the loss. Then I send the
      missing messages again from their source, if it still has them.
    claims: [shrunken-isr/harm, shrunken-isr/clean-election]

  ack-disk:
    theme: Replication
    ask: Does an acknowledgement mean that the message is on disk?
    points:
      - No. It is in the operating system's page cache, on each in-sync replica if you use `acks=all`.
      - With `acks=all`, a crash of the broker process loses no acknowledged message. A power cut on all in-sync replicas can.
      - Kafka relies on replicas that fail independently. `flush.messages=1` forces an fsync for every write, which is slower.
    answer: >-
      No. By default Kafka writes to the page cache, and does not call fsync before it acknowledges. The page cache survives a
      killed broker process. With `acks=all`, replication also covers a power cut on one machine. It does not cover a power cut
      on all in-sync replicas together. So I spread the replicas across racks or availability zones, and I use
      `flush.messages=1` only where I cannot.
    wrong: >-
      “Yes, Kafka is a log on disk”, or “it flushes every second”. By default there is no flush timer. Even `flush.ms` does
      nothing until you also set the broker's `log.flush.scheduler.interval.ms`.
    follow_up: One broker of three loses power in the middle of a write. Is its log corrupt?
    follow_up_answer: >-
      Only until it restarts. Log recovery checks the length and checksum of each recent batch, and truncates the incomplete
      one. The broker then fetches the missing records from the leader.
    claims: [power-loss/harm, power-loss/sigkill, power-loss/flush-messages, power-loss/torn]

  split-brain:
    theme: Replication
    ask: A network partition cuts a leader off from the cluster, but producers can still reach it. What happens?
    points:
      - The controller elects a new leader, while the old one still acts as leader. The old one is a zombie.
      - With `acks=1`, the zombie acknowledges writes that it later truncates.
      - With `acks=all` it cannot acknowledge new writes, because it cannot shrink the ISR without the controller.
    answer: >-
      This is split brain: for a while, two brokers act as leader. The old leader continues to append writes. With `acks=all`
      it waits for followers that cannot fetch from it, so the requests time out, and producers retry on the new leader. With
      `acks=1` it acknowledges the writes. When the network recovers, it sees a higher leader epoch and truncates those writes,
      so they are lost.
    wrong: “Leader epochs prevent the loss.” Leader epochs (KIP-101) make the replicas consistent, and they do that by deleting the old leader's extra records.
    follow_up: Could a consumer have read those writes?
    follow_up_answer: No. Consumers read only up to the high watermark, and the old leader could not advance it without its followers.
    claims: [zombie-leader/harm, zombie-leader/acks-all]

  last-replica:
    theme: Replication
    ask: What problem do eligible leader replicas (ELR) solve?
    points:
      - The last member of the ISR can lose power, and return without its unflushed records.
      - Without ELR it becomes leader again, and the other replicas truncate their logs to match it.
      - With ELR, the controller tracks replicas that left the ISR but have all records below the high watermark, and can elect one.
    answer: >-
      They solve the "last replica standing" problem. The ISR shrinks to the leader, which then loses power and its unflushed
      records. Without ELR it is elected again, so acknowledged writes are lost despite `acks=all`. But the high watermark
      stops while the ISR is below `min.insync.replicas`, so a follower that left at that point is complete. With KIP-966 the
      controller tracks such followers and can elect one. New clusters enable this since Kafka 4.1.
    wrong: “It is a new name for unclean election.” An eligible replica is known to have every record below the high watermark.
    follow_up: Does it help with `min.insync.replicas=1`?
    follow_up_answer: Very little. A leader that is alone in the ISR then continues to acknowledge writes, so the followers that left are not complete.
    claims: [last-replica/harm, last-replica/eligible-leaders]

  committed-offset:
    theme: Consuming
    ask: What is a committed offset?
    points:
      - It is one number per group and partition, and it is the next offset to read.
      - It covers all earlier offsets. It does not acknowledge a single message.
      - A consumer reads it when it is assigned the partition. After that, the consumer uses its own position.
    answer: >-
      It is a group's saved progress in one partition, and it is stored in the `__consumer_offsets` topic. The next consumer of
      that partition starts there. A commit of 43 says that everything up to offset 42 is done. It deletes no records. It also
      does not affect a running consumer, whose position advances with each poll, whether it commits or not.
    wrong: “It acknowledges a message, and a message that I do not commit is redelivered.” The next commit also covers that message.
    follow_up: You have processed offset 42. What do you commit?
    follow_up_answer: Offset 43. If I commit 42, the next consumer of the partition processes that message again.
    claims: [skipped-failure/harm, consumer-crash/seek]

  auto-commit:
    theme: Consuming
    ask: Is auto-commit safe?
    points:
      - It commits the offsets that `poll()` has returned, whether or not they were processed.
      - Java commits in a later `poll()` and in `close()`. It is at-least-once only if every record is processed before either call.
      - librdkafka commits from a background timer and in `close()`, so a crash can also lose messages.
      - With default settings, both clients can lose messages that you pass to other threads.
    answer: >-
      Not in general, because it commits what `poll()` returned, processed or not. Java commits in a later `poll()`, so a killed
      process only causes duplicates. But `close()` commits too. If my handler throws and try-with-resources closes the
      consumer, the rest of the batch is lost. librdkafka also commits on a background timer, so even a kill can lose messages.
      I commit manually, or in librdkafka I set `enable.auto.offset.store=false` and store each offset after processing.
    wrong: “Auto-commit always loses messages, and manual commits are exactly-once.” Both can lose or duplicate. It depends on when the commit happens.
    follow_up: Does a shorter commit interval make it safer?
    follow_up_answer: It reduces the duplicates after a crash. In librdkafka it also makes loss more likely, because the timer fires more often during processing.
    claims: [consumer-crash/harm, consumer-crash/harm on java, close-after-error/harm on java, consumer-crash/store-after]

  close-after-error:
    theme: Consuming
    ask: Your consumer loses a few messages at some deployments, although it always shuts down cleanly. How do you shut one down safely?
    points:
      - With auto-commit, `close()` commits everything that `poll()` has returned, including the unprocessed rest of a batch.
      - An exception in the handler, or an exit from the SIGTERM handler, reaches `close()` in the middle of a batch.
      - Turn auto-commit off. On SIGTERM set a flag, finish the batch, commit, and then close.
    answer: >-
      I suspect the commit in `close()`. With auto-commit, both clients commit everything that `poll()` has returned. If the
      signal or an exception ends the loop in the middle of a batch, the `finally` block commits messages that were never
      processed. So I commit manually, after each batch. My SIGTERM handler only sets a flag, and the loop finishes its batch
      before it closes the consumer. The batch must fit into the platform's grace period.
    wrong: “Add a last `commitSync()` in the `finally` block.” Without offsets it also commits the whole batch, and loses the same messages.
    follow_up: Then why call `close()` at all?
    follow_up_answer: >-
      It tells the coordinator that the member is leaving, so its partitions move at once. Without it they wait for the session
      timeout. A static member is the exception, because it does not leave.
    claims: [close-after-error/exit-on-sigterm, close-after-error/finish-on-sigterm, close-after-error/harm, close-after-error/commit-in-finally]

  before-or-after:
    theme: Consuming
    ask: Do you commit before or after processing?
    points:
      - If you commit before, a crash loses the rest of the batch. That is at-most-once.
      - If you commit after, a crash duplicates the processed part of the batch. That is at-least-once.
      - Usually you commit after, and make the consumer idempotent.
    answer: >-
      Processing and committing are two steps, and the consumer can crash between them. If I commit first, the consumer that
      takes over skips messages that were never processed. That is at-most-once. If I commit last, it processes some messages
      again. That is at-least-once. I can deduplicate a duplicate, but I usually do not even notice a loss. So I commit after
      processing, and make the consumer idempotent.
    wrong: “Commit after every message, and there are no duplicates.” A crash between processing and the commit still duplicates that message.
    follow_up: How do you remove that gap completely?
    follow_up_answer: Make the two steps atomic. Store the offset in the same database transaction as the effect, and start from that offset.
    claims: [consumer-crash/commit-before, consumer-crash/commit-after, idempotent-consumer/offsets-in-database]

  sync-or-async:
    theme: Consuming
    ask: Do you use synchronous or asynchronous commits?
    points:
      - A synchronous commit blocks and reports a failure, which limits the number of duplicates.
      - An asynchronous commit is faster, but it can fail unnoticed while processing continues.
      - A failed commit causes duplicates, and not loss.
    answer: >-
      `commitAsync()` does not block the loop, and one failure matters little, because the next commit covers it. But if commits
      keep failing and I have no callback, I continue without knowing, and all that work is done again later. `commitSync()`
      costs a round trip, and limits the duplicates to one batch. A common pattern is asynchronous commits in the loop, and a
      synchronous commit of the processed offsets on revocation and shutdown.
    wrong: “Asynchronous commits can lose messages.” They cannot, if you commit only offsets that you have processed.
    follow_up: Why not simply retry a failed asynchronous commit?
    follow_up_answer: A later commit may have succeeded in the meantime. The retry would then move the committed offset backwards.
    claims: [commit-fails/harm, commit-fails/synchronous]

  idempotent-consumer:
    theme: Consuming
    ask: How do you make a consumer idempotent?
    points:
      - The source gives each message a unique id.
      - The consumer stores the id durably, in the same transaction as the effect.
      - A unique constraint detects the duplicate. A separate check before the write has a race condition.
    answer: >-
      I insert the message's id into a table where the id is the primary key. I do that in the same database transaction as
      the change that the message causes. If the insert finds a conflict, the message is a duplicate, and I skip it. The
      transaction is atomic, so a crash keeps both the id and the change, or neither. If the effect is already idempotent, such
      as an upsert with a version, I need no table.
    wrong: >-
      “Keep a set of the keys that I have seen.” The crash that causes the duplicate also erases a set in memory. And many
      different messages can have the same key.
    follow_up: Can you keep the ids in Redis, if the effect is in Postgres?
    follow_up_answer: Not safely. That is a dual write, and a crash between the two writes causes a loss or a duplicate.
    claims: [idempotent-consumer/harm, idempotent-consumer/keys, idempotent-consumer/ids-in-database]

  poison:
    theme: Consuming
    ask: A poison pill is a message that fails every time it is processed. How do you handle one?
    points:
      - Endless retries block its partition (head-of-line blocking), and skipping it loses it.
      - Retry a few times, and then write it to a dead-letter queue (DLQ).
      - Commit only after that write is acknowledged, and alert on the DLQ.
    answer: >-
      I retry a few times, in case the error is transient. Then I write the message to a dead-letter queue, with the error and
      its original offset. I wait for the acknowledgement, in Java with `send().get()`, and only then commit. The partition
      continues, and an alert tells somebody to fix and replay the message. The cost is ordering: later messages with that key
      are processed first.
    wrong: “Do not commit it, and Kafka will redeliver it.” The consumer continues with the next message, and the next commit skips the failed one.
    follow_up: What if the write to the DLQ fails?
    follow_up_answer: Then I must not commit. I retry the write, or stop the consumer. The partition waits, but the message is not lost.
    claims: [skipped-failure/harm, skipped-failure/seek-and-retry, skipped-failure/dead-letter]

  poison-pill:
    theme: Consuming
    ask: A consumer crashes after every restart, at the same offset, before your handler is called. What is wrong, and what do you do?
    points:
      - The record cannot be deserialized. It is never committed, so each restart reads it again.
      - Nothing is lost yet, but every record behind it in the partition waits.
      - Catch the error where the decoding happens, copy the raw bytes to a DLQ, and then commit past the record.
    answer: >-
      The record at that offset cannot be deserialized. Java throws `RecordDeserializationException` from `poll()`, so the error
      handling around my handler never sees it. Each restart begins at the committed offset and fails again. To end the
      incident, I save the record, stop the group and move its offset forward by one. For the real fix, I read bytes and decode
      them myself, or use Spring's `ErrorHandlingDeserializer`, and send such records to a dead-letter queue.
    wrong: “Add more consumers.” The consumer that takes over the partition crashes on the same record.
    follow_up: You now catch the JSON parser's error. Which valid Kafka record can still crash the consumer?
    follow_up_answer: A tombstone, because its value is null. That gives a `TypeError` in Python, and usually a `NullPointerException` in Java.
    claims: [poison-pill/harm, poison-pill/more-consumers, poison-pill/dead-letter, poison-pill/tombstone]

  retry-topic:
    theme: Order
    ask: You move failed messages to a retry topic, so that they do not block the partition. What do you give up?
    points:
      - Order. Later messages with the same key are processed before the one that failed.
      - To keep the order per key, send that key's later messages to the retry topic too, until it has none left there.
      - Otherwise accept the reordering, or retry in place and accept head-of-line blocking.
    answer: >-
      I give up ordering. The main partition continues, so a later message with the same key is processed before the retry. For
      independent jobs that is fine. For the events of one account, an old update could overwrite a newer one. Then I either
      retry in place, which blocks the partition, or I block only that key: while it has a message in the retry topic, its later
      messages go there too.
    wrong: “Nothing, because the producer is idempotent and the key is the same.” That keeps the log in order. Here the consumer changes the order.
    follow_up: Where do you keep the set of blocked keys?
    follow_up_answer: >-
      In durable storage that all instances share, such as a database. A set in memory is lost at a restart, and does not move
      with a partition in a rebalance.
    claims: [retry-topic/harm, retry-topic/ordered-producer, retry-topic/block-the-key, retry-topic/block-the-partition]

  downstream-down:
    theme: Consuming
    ask: The database behind your consumer is down for ten minutes. What should the consumer do?
    points:
      - It should stop taking messages, and leave the backlog in Kafka.
      - It should pause its partitions and continue to poll, so that it stays in its group.
      - It should seek back to the failed message, and resume when a test call succeeds.
    answer: >-
      This is a transient error and the messages are valid, so I do not skip them or send them to a DLQ. I use a circuit
      breaker. I pause the partitions, seek back to the failed message, and keep calling `poll()`. It returns no records, but
      it keeps the consumer in its group. After a rebalance, I pause newly assigned partitions too. I retry with back-off, and
      resume when the database responds.
    wrong: “Log the error and continue.” Each call fails quickly, so the consumer skips all the messages of those ten minutes.
    follow_up: Why not just sleep in the handler until the database is back?
    follow_up_answer: >-
      After `max.poll.interval.ms`, five minutes by default, the consumer leaves its group. Its next commit then fails, in Java
      with `CommitFailedException`.
    claims: [downstream-outage/harm, downstream-outage/circuit-breaker]

  rebalance:
    theme: Consuming
    ask: What triggers a rebalance, and why can it charge a customer twice?
    points:
      - A member joins, leaves, stops its heartbeats or polls too late, or the subscribed partitions change.
      - The new owner of a partition starts at the committed offset, so it repeats all uncommitted work.
      - Commit when partitions are revoked. Make the consumer idempotent for the cases where you cannot.
      - With static membership, a quick restart triggers no rebalance.
    answer: >-
      A change in the group's members or partitions triggers it, so a deployment usually does. The exception is static
      membership (KIP-345): a member with a `group.instance.id` can restart within its session timeout. The new owner of a
      partition starts at the committed offset, so it repeats work that was finished but not committed. I commit in
      `onPartitionsRevoked`. A member that crashed or was evicted cannot do that, so I also make the consumer idempotent.
    wrong: “Cooperative rebalancing removes the duplicates.” Cooperative rebalancing (KIP-429) moves fewer partitions, but uncommitted work on those partitions is still repeated.
    follow_up: What does the new consumer group protocol change?
    follow_up_answer: >-
      With KIP-848, the group coordinator computes the assignment and moves partitions incrementally, so the whole group does
      not stop. You enable it with `group.protocol=consumer`. The session timeout and the heartbeat interval are then set on the
      broker. A partition that moves still starts at its committed offset.
    claims: [rebalance/harm, rebalance/commit-on-revoke, rebalance/cooperative]

  static-membership:
    theme: Consuming
    ask: Each rolling deployment makes your consumer group pause many times. How do you avoid that, and what does it cost?
    points:
      - Each restart normally causes two rebalances, one when the member leaves and one when it joins.
      - With a stable, unique `group.instance.id`, a member that returns within its session timeout gets its partitions back without a rebalance.
      - Nobody reads its partitions while it is away. If it never returns, they wait for the whole session timeout.
    answer: >-
      I use static membership (KIP-345). Each instance gets a `group.instance.id` that is the same after a restart, such as the
      name of a StatefulSet's pod. A static member does not leave the group when it closes, so the coordinator keeps its
      partitions for it. I set the session timeout above the time that a restart takes. The cost is a slower failover, because
      the partitions of a member that is really gone wait for that timeout.
    wrong: “Only increase `session.timeout.ms`.” A member without an instance id leaves the group when it closes, so the rebalance starts at once.
    follow_up: What happens if two running consumers have the same `group.instance.id`?
    follow_up_answer: >-
      With the classic protocol, the coordinator fences the older one, which gets `FencedInstanceIdException`. With the new
      protocol (KIP-848), it refuses the newer one.
    claims: [static-membership/harm, static-membership/static, static-membership/price, static-membership/new-id]

  two-timeouts:
    theme: Consuming
    ask: What is the difference between `session.timeout.ms` and `max.poll.interval.ms`?
    points:
      - The session timeout applies to heartbeats from a background thread. It detects a dead or disconnected process.
      - The poll interval applies to your loop. It detects slow or stuck processing.
      - The defaults are 45 seconds and five minutes.
    answer: >-
      The session timeout checks that the process is alive, and the poll interval checks that it makes progress. Since KIP-62,
      a background thread sends the heartbeats, so a slow handler does not stop them. It exceeds `max.poll.interval.ms`
      instead, and the consumer leaves the group. Its commit fails with `CommitFailedException`, and the batch is delivered
      again. This can repeat forever. I fix it with a smaller `max.poll.records` or a longer interval.
    wrong: “A slow consumer misses heartbeats, so increase the session timeout.” Heartbeats continue while the handler runs, so that does not help.
    follow_up: What is the cost of a long session timeout?
    follow_up_answer: When a consumer crashes, nobody reads its partitions until the timeout expires.
    claims: [slow-consumer/harm, slow-consumer/smaller-batches, consumer-cut-off/longer-timeout]

  rabbit-heartbeat:
    theme: Consuming
    ask: A RabbitMQ consumer written with pika finishes a ten-minute job, and then gets the same message again. Why?
    points:
      - pika's `BlockingConnection` sends heartbeats on the thread that also runs the callback, so a long job stops them.
      - The broker closes the silent connection, and requeues all its unacknowledged messages.
      - Run the job on a worker thread, so that the connection's thread stays free. Still make the job idempotent.
    answer: >-
      The job blocked the connection's thread, so pika sent no heartbeats. The heartbeat timeout is 60 seconds by default. The
      broker closed the silent connection and requeued the message. The job still finished, but its acknowledgement could not be
      sent, so the message was delivered again. I run the job on a worker thread, and keep the connection's thread free. Kafka's
      clients send heartbeats in the background, and limit a slow handler with `max.poll.interval.ms` instead.
    wrong: “Set the prefetch to 1.” One message is enough to block the thread. A longer heartbeat timeout helps only until a job takes longer still.
    follow_up: Can the worker thread call `basic_ack` itself?
    follow_up_answer: >-
      No, because pika's `BlockingConnection` is not thread-safe. The worker passes the call to `connection.add_callback_threadsafe`, and
      the connection's thread runs it.
    claims: [rabbit-heartbeat/harm, rabbit-heartbeat/worker-thread]

  one-reader:
    theme: Consuming
    ask: A partition has one consumer in a group. Can two consumers of that group ever process the same message at the same time?
    points:
      - Yes. A consumer that is frozen or disconnected loses its partition without knowing it, and becomes a zombie.
      - It finishes its current batch, while the new owner processes the same batch.
      - Kafka rejects the zombie's commit, but cannot stop its side effects.
    answer: >-
      Yes. A long pause, such as a garbage collection, stops a consumer's heartbeats, and the coordinator gives its partition to
      another member. When the zombie continues, it still has a batch in memory and processes it. The coordinator rejects its
      commit, because it is no longer a member, and Java throws `CommitFailedException`. But by then it has already charged the
      cards. So the system that receives the effect must deduplicate.
    wrong: “No, the assignment is a lock.” It is a lease. It can expire while the consumer is paused, and the consumer finds out only later.
    follow_up: Is it enough to check whether the id was processed, and then process it?
    follow_up_answer: No. Both consumers can check before either of them writes. Use a unique constraint inside the transaction.
    claims: [consumer-cut-off/harm, consumer-cut-off/network]

  thread-pool:
    theme: Consuming
    ask: You pass messages to a thread pool to process them faster. What can go wrong?
    points:
      - The messages finish out of order, but a commit covers all earlier offsets.
      - If you commit past an unfinished message, a crash loses that message.
      - In each partition, commit only up to the first unfinished message. Process each key on one thread.
    answer: >-
      Suppose that offset 50 finishes while 45 is still running. If I commit 51 and then crash, 45 is lost. So in each
      partition I commit only up to the first unfinished message, and I accept that later ones may be duplicated. Default
      auto-commit is unsafe here, because it commits everything that was polled. I also route each key to one thread to keep
      its order, and I pause the partitions for backpressure when the pool is full.
    wrong: “Each thread commits its own message when it is done.” A partition has only one committed offset, and it covers all earlier messages.
    follow_up: What is a simpler way to process faster?
    follow_up_answer: Use more partitions and more consumers. If order does not matter, use a share group.
    claims: [parallel-handlers/harm, parallel-handlers/prefix]

  more-consumers:
    theme: Consuming
    ask: Consumer lag is growing. Will more consumers help?
    points:
      - They help up to the number of partitions. Additional consumers in the group are idle.
      - They do not help if one partition is hot, or if the bottleneck is downstream.
      - Lag means delay. It becomes loss only when retention deletes unread messages.
    answer: >-
      Only up to the number of partitions, because each partition has one reader in a consumer group. First I look at the lag
      per partition. If all the lag is in one partition, the cause is usually a hot key or a stuck message, and more consumers
      will not fix that. They also do not help if the database is the bottleneck. If it is only a short peak, the consumers
      catch up by themselves.
    wrong: “Yes, consumers scale without limit.” A consumer group cannot use more consumers than there are partitions.
    follow_up: So you add partitions. What are the risks?
    follow_up_answer: >-
      Keys move to other partitions, which can reorder their messages. The existing backlog does not move. And with
      `auto.offset.reset=latest`, the group can skip the first messages of each new partition.
    claims: [burst/three-consumers, burst/four-consumers]

  reset-policy:
    theme: Retention
    ask: When does `auto.offset.reset` apply?
    points:
      - It applies per partition, when the group has no committed offset or the offset is out of range.
      - That includes a partition that was just added, even in a healthy group.
      - The default, `latest`, skips all messages that are already in the partition.
      - To get an error instead, use `none` in Java or `error` in librdkafka.
    answer: >-
      It applies when the group has no valid offset for a partition. That happens with a new group, a newly added partition,
      expired committed offsets, or an offset that retention has deleted. `latest`, the default, skips the existing messages,
      so even a healthy group can lose the first messages of a new partition. `earliest` reads everything that is left. `none`
      throws an exception, such as `NoOffsetForPartitionException`. Since Kafka 4.0, Java also has `by_duration` (KIP-1106).
    wrong: “With `earliest`, the consumer starts from the beginning every time.” If there is a valid committed offset, the consumer starts there.
    follow_up: Then how do you replay yesterday's messages?
    follow_up_answer: >-
      Stop the group and run `kafka-consumer-groups.sh --reset-offsets --to-datetime`, with `--execute`. In code, call
      `offsetsForTimes()` and seek to the result.
    claims: [offset-reset/harm, offset-reset/earliest, retention-overtakes/error, offset-reset/replay-time]

  new-partition:
    theme: Retention
    ask: Somebody adds partitions to a busy topic. Nothing fails, but a few minutes of messages are never processed. Why?
    points:
      - The group has no committed offset in a new partition, so `auto.offset.reset` applies, and its default is `latest`.
      - Clients find the partition at their next metadata refresh, so a producer can write there before the consumer reads.
      - Use `earliest`. The skipped messages are still in the log, so you can replay them.
    answer: >-
      The group had no committed offset in the new partitions, so it used its reset policy, `latest`. Clients refresh their
      metadata every five minutes by default. A producer found the partitions first and wrote to them, and the consumer later
      started at their end. There is no error, and no lag remains. I replay those partitions from offset 0, and set
      `auto.offset.reset=earliest`.
    wrong: “The reset policy matters only for a new group.” It applies to each partition that has no committed offset.
    follow_up: A new group must not process the topic's history. How can it still use `earliest`?
    follow_up_answer: >-
      Set its offsets before its first start, with `kafka-consumer-groups.sh --reset-offsets --to-latest --execute`. Java's
      `by_duration` policy is another way, if the group may process a short period of history.
    claims: [new-partition/harm, new-partition/manual-commits, new-partition/earliest]

  offsets-expire:
    theme: Retention
    ask: A topic keeps messages for thirty days. Its consumer is stopped for eight days, and then processes the whole topic again. Why?
    points:
      - Committed offsets have their own retention, `offsets.retention.minutes`, which is seven days by default.
      - The time starts when the group becomes empty. After it, the group is like a new one, and `auto.offset.reset` applies.
      - Raise that broker setting to the topic's retention, or keep the offsets outside Kafka.
    answer: >-
      Its committed offsets expired. The coordinator deletes the offsets of a group that has had no members for
      `offsets.retention.minutes`, seven days by default, whatever the topic's retention is. The consumer then had no offset, and
      `earliest` sent it to the start of the log. I would raise that broker setting to thirty days or more, or keep the offsets
      in my database. An idempotent consumer also makes such a replay harmless, if it keeps its ids for long enough.
    wrong: “Change to `latest`.” That avoids the duplicates, but loses every message of those eight days.
    follow_up: A consumer keeps running, but its topic gets no message for a month. Do its offsets expire?
    follow_up_answer: >-
      No. Since Kafka 2.1 (KIP-211), they stay while the group has members that subscribe to the topic. A consumer that uses
      `assign()` is not a member, so its offsets expire seven days after its last commit.
    claims: [offsets-expire/harm, offsets-expire/latest, offsets-expire/longer-retention, offsets-expire/offsets-in-database]

  old-timestamps:
    theme: Retention
    ask: A small topic has seven days of retention, but acknowledged messages disappear from it within minutes. What do you check?
    points:
      - Retention uses the newest record timestamp in each segment, and by default the producer sets the timestamps.
      - A timestamp in seconds is read as milliseconds, which gives January 1970. Copied data with old timestamps is deleted early too.
      - Use `message.timestamp.type=LogAppendTime`, or refuse old records with `message.timestamp.before.max.ms`.
    answer: >-
      First I rule out `retention.bytes` and compaction. Then I look at the records' timestamps, because retention uses them and
      not the time of arrival. If a producer passes seconds instead of milliseconds, its records appear to be from 1970. The
      broker deletes a segment with only such records at its next check, which runs every five minutes by default. I fix the
      producer, and set `LogAppendTime` on the topic, so that the broker's clock decides.
    wrong: “Increase the retention.” Even ten years do not reach back to 1970.
    follow_up: Your consumers need the producer's timestamps. How else can you protect the topic?
    follow_up_answer: >-
      With `message.timestamp.before.max.ms`. The broker then refuses a record that is too old, and the producer gets
      `InvalidTimestampException` instead of an acknowledgement.
    claims: [old-timestamps/harm, old-timestamps/longer-retention, old-timestamps/log-append-time, old-timestamps/refuse]

  lag-retention:
    theme: Retention
    ask: A consumer is down for longer than the topic's retention. What happens?
    points:
      - Retention deletes records by age or size, whether or not they were read.
      - The committed offset is out of range or has expired, so `auto.offset.reset` applies. By default there is no exception.
      - Alert when the age of the oldest unread message approaches the retention time.
    answer: >-
      The brokers delete old segments without checking any group. When the consumer returns, it gets `OFFSET_OUT_OF_RANGE`, or
      its committed offsets have expired too. The client applies `auto.offset.reset` and only logs it. With `earliest` it
      misses the deleted messages. With `latest` it also skips the rest of the backlog. The lag drops, so the graph looks like
      a recovery. Retention must cover the longest outage plus the time to catch up.
    wrong: “Kafka keeps a message until it has been consumed.” A traditional queue does that. Kafka's retention ignores consumers.
    follow_up: How do you make the consumer stop, instead of skipping the deleted messages?
    follow_up_answer: >-
      Set `auto.offset.reset` to `none` in Java, or to `error` in librdkafka. The messages are still gone, but a person decides
      where to continue. A new group then also needs its first offsets set by hand.
    claims: [retention-overtakes/harm, retention-overtakes/latest, retention-overtakes/error]

  compaction:
    theme: Retention
    ask: Does log compaction lose messages?
    points:
      - It removes the older values of each key on purpose, and keeps the latest. A tombstone deletes the key.
      - A consumer that is behind may never see the intermediate values.
      - It is suitable for state, but not for events that must each be processed.
    answer: >-
      Yes, by design. A compacted topic keeps the latest value of each key, unless a tombstone deletes the key. It does not
      keep the history. That is right for state, such as a customer's current address. It is wrong for payments that are keyed
      by account, because a consumer that falls behind may see only the last payment. The remaining records keep their offsets
      and their order.
    wrong: “Compaction is compression”, or “it removes duplicates”. It removes older records with the same key, even if their values differ.
    follow_up: Can you rely on seeing each key only once?
    follow_up_answer: No. The log cleaner runs in the background, and it never compacts the active segment.
    claims: [compaction/harm, compaction/delete]

  exactly-once-inside:
    theme: Exactly once
    ask: How do exactly-once semantics (EOS) work from one topic to another?
    points:
      - The output records and the input offsets are written in one transaction.
      - After a crash, the open transaction is aborted, and the input is processed again.
      - Consumers of the output must use `isolation.level=read_committed`.
    answer: >-
      This is the read-process-write pattern from KIP-98. The processor begins a transaction, produces its output, adds the input
      offsets with `sendOffsetsToTransaction`, and commits. The output and the offsets are atomic. After a crash, the
      coordinator aborts the open transaction, and the batch is processed again. `read_committed` consumers see only the
      attempt that committed. So the code may run twice, but its result in Kafka appears once.
    wrong: “Commit the transaction, and then commit the consumer's offsets.” A crash between the two commits duplicates the batch.
    follow_up: The processor also sends an email. How many emails are sent?
    follow_up_answer: One for each attempt. An abort does not undo side effects outside Kafka.
    claims: [read-process-write/offsets-inside, read-process-write/offsets-outside]

  exactly-once-database:
    theme: Exactly once
    ask: How do you get exactly-once from Kafka into a database?
    points:
      - A Kafka transaction does not include the database.
      - Store the offset or the message's id in the same database transaction as the data.
      - If you store offsets, seek to the stored offset whenever a partition is assigned.
    answer: >-
      I use the database's transaction, because Kafka's does not include the database. With each change I store the message's
      id under a unique constraint, so duplicates are rejected. Or I store the partition's next offset, and seek to it when the
      partition is assigned. In that case I update the offset only if it still has the expected value, which stops a zombie.
      Correctness then does not depend on Kafka's committed offset.
    wrong: “Set a `transactional.id`, and `isolation.level=read_committed`.” Those settings cover only writes to Kafka.
    follow_up: Would you store ids or offsets?
    follow_up_answer: >-
      Offsets need only one row per partition, but they do not detect a message that the producer stored twice. Ids detect
      that too, but the table grows, so you must delete old ids.
    claims: [idempotent-consumer/offsets-in-database, application-resend/idempotent-consumer]

  fencing:
    theme: Exactly once
    ask: What is a zombie producer, and how is it fenced?
    points:
      - It is an old instance that was considered dead, and continues to run next to its replacement.
      - The replacement starts with the same `transactional.id`. That increases the producer epoch and aborts the open transaction.
      - Brokers then reject the old epoch. The zombie gets `ProducerFencedException` and must close.
    answer: >-
      An instance pauses, a replacement takes over its work, and then the old instance continues. That is a zombie. If both use
      the same `transactional.id`, the replacement's `initTransactions()` increases the producer epoch and aborts the open
      transaction. Brokers reject the old epoch, so the zombie cannot commit, and it gets `ProducerFencedException`. Since
      KIP-447, `sendOffsetsToTransaction` also fences a zombie that has lost its consumer group membership.
    wrong: >-
      “Give each process a random `transactional.id`.” Then the epoch fences nobody. Also, the replacement cannot abort the old
      transaction, so `read_committed` consumers wait until it times out.
    follow_up: After a `ProducerFencedException`, do you abort and try again?
    follow_up_answer: No. The error is fatal, so close the producer and stop. A new producer with the same id would fence the healthy instance.
    claims: [zombie-producer/harm, zombie-producer/fencing]

  aborted:
    theme: Exactly once
    ask: Who sees the messages of an aborted transaction?
    points:
      - The messages stay in the log, followed by an abort marker.
      - "`read_uncommitted` consumers receive them, and that is Java's default."
      - "`read_committed` consumers skip them, and read only up to the last stable offset (LSO)."
    answer: >-
      The broker appends transactional messages as they arrive, and an abort only adds a marker. So every `read_uncommitted`
      consumer processes them. That is the default in Java, but not in librdkafka. A `read_committed` consumer skips them. It
      reads only up to the last stable offset, which is where the oldest open transaction starts.
    wrong: “Nobody, because they are rolled back.” An abort removes nothing from the log.
    follow_up: What does `read_committed` cost?
    follow_up_answer: >-
      Latency. The consumer gets a message only after its transaction has ended, and after every transaction that started
      earlier in that partition has ended. That includes messages that are in no transaction.
    claims: [aborted-transaction/harm, aborted-transaction/defaults on java, aborted-transaction/open-transaction]

  hanging-transaction:
    theme: Exactly once
    ask: A `read_committed` consumer gets nothing from one partition and logs no error, although new messages arrive. What do you do?
    points:
      - An open transaction holds the last stable offset (LSO), and blocks all later messages of that partition.
      - Find it with `kafka-transactions.sh`, using `describe-producers` and then `list` or `describe`.
      - It ends after `transaction.timeout.ms`, when a producer with the same `transactional.id` starts, or when you abort it.
    answer: >-
      I suspect an open transaction, because the consumer can read only up to the last stable offset. Usually a producer has died,
      and its replacement has a different `transactional.id`. With `kafka-transactions.sh describe-producers` I find the producer
      that has a transaction open, and with `list` its name. I can wait for its timeout, or end it with
      `forceTerminateTransaction`. To prevent it, I use stable ids and a short `transaction.timeout.ms`.
    wrong: “Restart the consumer, or use `read_uncommitted`.” A restart changes nothing, and `read_uncommitted` processes messages that may be aborted.
    follow_up: The timeout passed long ago, and the partition is still blocked. Why?
    follow_up_answer: >-
      It is a hanging transaction: the partition has it open, but the coordinator does not know that, so it never times out. I
      use the tool's `find-hanging` and `abort` commands (KIP-664). Since Kafka 3.6, brokers check transactional writes to prevent
      this (KIP-890).
    claims: [hanging-transaction/harm, hanging-transaction/restart-consumer, hanging-transaction/same-id, hanging-transaction/timeout]

  outbox:
    theme: Exactly once
    ask: A service must update its database and publish an event. How do you keep the two consistent?
    points:
      - This is a dual write. Whichever write comes first, a crash between the two makes them inconsistent.
      - Use a transactional outbox. Write the event to a table, in the same transaction as the change.
      - A relay sends the event, and removes the row only after the acknowledgement. That is at-least-once.
    answer: >-
      This is the dual-write problem. If I write to the database first, a crash can lose the event. If I publish first, I can
      announce a change that never happened. So I use a transactional outbox: I write the change and an outbox row in one
      database transaction. A relay publishes each row, and marks it as sent after Kafka acknowledges it. After a crash it may
      send a row again, so consumers deduplicate.
    wrong: “Call `send()` inside the database transaction.” A rollback does not remove the message, and the database commit does not wait for it.
    follow_up: Can the relay delete the row as soon as `send()` returns?
    follow_up_answer: No. At that moment the message is only in the producer's buffer, so a crash would lose it.
    claims: [outbox/harm, outbox/outbox, outbox/cleared-early]

  design-payments:
    theme: Design
    design: true
    ask: Design a payment flow over Kafka that never loses a payment and never charges twice. The card provider is an external HTTP API.
    points:
      - The source creates a payment id, and the caller uses the same id when it retries.
      - The payment and an outbox row are written in one database transaction.
      - Use `acks=all`, idempotence, replication factor 3, `min.insync.replicas=2`, and the account as the key.
      - The consumer records the attempt, calls the provider with the id as the idempotency key, records the result, and then commits.
      - After a timeout from the provider the outcome is unknown, so query the status or retry with the same key.
      - An outage pauses the consumer, an invalid payment goes to a DLQ, and a daily job reconciles.
    answer: >-
      I make every step at-least-once, and I make the effect idempotent. The payment id travels from the client, through a
      transactional outbox and a replicated topic, to the consumer. None of my transactions includes the provider, so the provider
      must do the final deduplication. I pass the payment id as its idempotency key, and I commit the offset only after I have
      stored its response. A daily reconciliation finds the failures that I did not expect.
    wrong: “Turn on Kafka's exactly-once.” The charge happens outside Kafka, so every attempt repeats it.
    follow_up: What do you do if the provider has no idempotency keys?
    follow_up_answer: >-
      Record the attempt before the call. After a crash, look up the charge by your own reference before you try again. If the
      provider has no lookup, you risk either a missed charge or a double charge, so send the uncertain payments to manual review.
    claims: [outbox/outbox, application-resend/idempotent-consumer, read-process-write/offsets-inside]

  design-clicks:
    theme: Design
    design: true
    ask: Design the collection of a million clicks per second. Losing a few clicks is acceptable, but slowing down the site is not.
    points:
      - Ask how much loss is acceptable, and measure the loss.
      - Send asynchronously, with `linger.ms`, large batches and compression.
      - Never block a web request. Limit the buffer, drop clicks when it is full, and count the drops.
      - If you choose `acks=1` or unclean leader election for availability, say what it can lose.
      - Use no key, or a key that spreads evenly, and enough partitions for the consumers.
      - Set the retention to cover the longest downstream outage.
    answer: >-
      Here I trade durability for availability. Web requests put clicks into a bounded buffer and never wait, so in Java I set a
      very low `max.block.ms`. I use a short delivery timeout, and a callback that counts failures. Batching and compression
      give most of the throughput. `acks=1` loses the newest clicks in a failover, but unlike `acks=0` it reports broker errors.
      I would measure `acks=all` first, because with batching it may cost little.
    wrong: “`acks=0`, because it is asynchronous and cannot block.” Java's `send()` still blocks when the buffer is full, and most losses become invisible.
    follow_up: Advertisers will be billed for these clicks. What changes?
    follow_up_answer: A lost or duplicated click now costs money. Give those clicks ids and a separate topic with durable settings, and deduplicate before billing.
    claims: [send-during-outage/buffer-blocks, fire-and-forget/harm, fire-and-forget/acks-1]

  design-search:
    theme: Design
    design: true
    ask: Keep a search index consistent with a product database. It must be possible to rebuild the index from scratch.
    points:
      - Changes come from an outbox or from the database's own log (change data capture, CDC), and not from a dual write.
      - The product id is the key. The number of partitions is fixed, and all producers use the same partitioner.
      - Each message has the full state and a version. A deletion is a tombstone, which is a key with a null value.
      - The topic is compacted, so it keeps the latest state of each product.
      - The indexer writes only newer versions, and commits after the write.
      - To rebuild, a new consumer group starts at `earliest` and writes to a new index.
    answer: >-
      The database is the source of truth. Its changes go through an outbox or CDC to a compacted topic, keyed by product id. Each
      message contains the whole product and a version, and the indexer ignores older versions. So duplicates and late messages
      do no harm, and at-least-once is enough. To rebuild, a new group reads the topic from the beginning into a new index. I
      switch to that index when it has caught up.
    wrong: “Publish deltas, such as stock minus one.” Compaction removes some deltas, and a duplicate applies a delta twice.
    follow_up: An indexer was off for a week, and deleted products still appear in the search. Why?
    follow_up_answer: >-
      Compaction also removes tombstones, after `delete.retention.ms`, which is one day by default. The indexer never saw them,
      so the index must be rebuilt.
    claims: [compaction/harm, offset-reset/earliest, key-moves/harm]

  design-notifications:
    theme: Design
    design: true
    ask: Design a service that sends emails from a topic. The mail provider is slow and sometimes down, and some addresses always fail.
    points:
      - Decide for each kind of email whether a duplicate or a loss is worse.
      - Give each call a timeout. A batch must finish within `max.poll.interval.ms`, or in a share group within the record lock's duration.
      - Process in parallel, with a share group or with a thread pool that commits only up to the first unfinished message.
      - When the provider is down, pause and continue to poll. A share consumer cannot pause, so it stops polling.
      - When one address fails, retry a few times and then send the message to a DLQ.
      - Record the ids of sent emails, and alert on the age of the backlog.
    answer: >-
      An email cannot be rolled back, so I choose at-least-once, and I record sent ids to make duplicates rare. Order does not
      matter, so a share group (KIP-932) fits: each message is acknowledged separately, which avoids head-of-line blocking. I
      separate permanent errors from transient ones. A bad address goes to a DLQ. During an outage I stop taking messages,
      because a share group gives up on a message after five deliveries by default.
    wrong: >-
      “Retry in the handler until it works.” One bad address then blocks the partition. The consumer is evicted, and the other
      emails of its batch are sent again.
    follow_up: After a four-hour outage, do you send the whole backlog?
    follow_up_answer: Not all of it. Drop the emails that have expired, such as login codes, and stay within the provider's rate limit.
    claims: [slow-consumer/harm, downstream-outage/circuit-breaker, skipped-failure/share-group]

  design-balances:
    theme: Design
    design: true
    ask: Design a pipeline that reads transfers from one topic and writes running balances to another. No transfer may count twice, even during a deployment.
    points:
      - The account is the key, so one processor sees all its transfers in order.
      - The output, the state changes and the input offsets are committed in one transaction.
      - The state is restored from a compacted changelog topic, so it does not exist only in memory.
      - Zombie instances are fenced, by the `transactional.id` or by the consumer group's metadata (KIP-447).
      - Every consumer uses `read_committed`.
      - Transfers still need ids, because the input topic itself may contain duplicates.
    answer: >-
      Everything here is inside Kafka, so Kafka's transactions are enough. I would use Kafka Streams with
      `processing.guarantee=exactly_once_v2` instead of writing it myself. Each transaction contains the new balances, the
      changelog records of the state, and the input offsets. After a crash all three are aborted together, and a zombie's commit
      is rejected. The cost is latency, because `read_committed` consumers see nothing until the transaction commits.
    wrong: “The producer is idempotent, so the balances are right.” After a restart the batch is processed again, and its output counts as new messages.
    follow_up: A transfer affects two accounts in two partitions. How do you handle that?
    follow_up_answer: >-
      A first step writes a debit and a credit in one transaction, each keyed by its account. Both will be applied, but a
      consumer may see one before the other.
    claims: [read-process-write/offsets-inside, zombie-producer/fencing, aborted-transaction/read-committed]
