questions:
  three-guarantees:
    theme: Guarantees
    ask: Explain at-most-once, at-least-once and exactly-once.
    points:
      - At-most-once may lose and never repeats. At-least-once may repeat and never loses.
      - The choice is what you do when you cannot tell whether a step happened.
      - Exactly-once is at-least-once plus deduplication or a transaction, and has a boundary.
    answer: >-
      After a crash or a timeout you do not know whether the last step happened. If you move on, you may lose it: at most
      once. If you do it again, you may repeat it: at least once. Exactly-once does it again and makes the repeat have no
      effect. The guarantee belongs to the whole path, so the producer, the topic and the consumer must all keep it.
    wrong: “It is a setting, and Kafka is exactly-once if you turn it on.” No setting reaches your database.
    follow_up: Which would you choose for metrics, and which for payments?
    follow_up_answer: >-
      At-most-once is often enough for metrics, since the next sample replaces a lost one. Payments need at-least-once with
      an idempotent consumer.
    claims: [consumer-crash/commit-before, consumer-crash/commit-after, idempotent-consumer/ids-in-database]

  no-loss:
    theme: Guarantees
    ask: How do you make sure that no message is lost, from end to end?
    points:
      - "Producer: `acks=all`, idempotence, act on each delivery report, flush before exit."
      - "Topic: three replicas, `min.insync.replicas=2`, no unclean election, enough retention."
      - "Consumer: commit after the work, and never past a failure."
      - The price is repeats, so the consumer is idempotent.
    answer: >-
      There are three places. The producer keeps a message until `acks=all` confirms it, and acts on errors. The topic has
      three replicas, needs two in sync, and elects only a replica that has everything. The consumer commits after the work.
      That makes repeats possible, so I deduplicate by id. If the message comes from a database write, I add an outbox.
    wrong: “Set `acks=all`.” That covers one of the three places, and only together with the topic's settings.
    follow_up: With all of that in place, what can still lose a message?
    follow_up_answer: Every replica losing power or its disk at once, and retention overtaking a consumer that is far behind.
    claims: [leader-dies/acks-all, shrunken-isr/min-isr-2, consumer-crash/commit-after, power-loss/harm]

  detecting-loss:
    theme: Guarantees
    ask: How would you find out that you are losing messages?
    points:
      - Give messages ids or sequence numbers at their source, and reconcile at the far end.
      - Lag and offsets do not show it.
      - Watch the warnings too, such as send errors, a shrinking ISR and the age of the backlog.
    answer: >-
      Most losses raise no error, so I count. The source numbers its messages, or keeps their ids, and a job compares that
      with what the consumer has done. Kafka's offsets are no substitute: a message that was never stored leaves no gap, and
      a truncated offset is used again. Metrics such as under-replicated partitions tell me when loss has become possible.
    wrong: “Lag is zero, so nothing is missing.” Lag says where the commit is, and not what was done on the way.
    follow_up: Is a gap in the offsets a sign of loss?
    follow_up_answer: Not by itself. Compaction, transaction markers and aborted transactions all leave gaps.
    claims: [skipped-failure/harm, ignored-errors/harm]

  tests-pass:
    theme: Guarantees
    ask: We sent a million messages in staging and lost none. Is our configuration safe?
    points:
      - With no fault, even the most careless settings deliver everything.
      - The test has to inject faults, with messages in flight.
      - It compares ids, since a loss and a repeat cancel out in a count.
    answer: >-
      That shows that it works when nothing fails, which `acks=0` does too. These settings only matter during a fault. I
      would kill a leader whose followers lag, cut a connection before the reply, and kill the consumer in mid-batch. Then I
      would compare the ids that were sent with the ids that were processed.
    wrong: “Yes, a million is a large sample.” It is a large sample of the easy case.
    follow_up: You kill the leader under load with `acks=1`, and lose nothing. Safe now?
    follow_up_answer: No. On a quiet network the followers are a millisecond behind, so the window is easy to miss. Slow replication down first.
    claims: [no-fault/careless, leader-dies/harm]

  rabbitmq:
    theme: Guarantees
    ask: How do Kafka and RabbitMQ differ in the ways that they lose messages?
    points:
      - Both can lose in the producer, the broker and the consumer.
      - Publisher confirms match `acks`. Quorum queues and persistent messages match replication.
      - A RabbitMQ queue takes an ack for each message and deletes it. A Kafka group commits a position in a log that stays.
    answer: >-
      The three places are the same. In RabbitMQ I need publisher confirms, a quorum queue or a durable one with persistent
      messages, and manual acks. The big difference is at the consumer. A queue tracks each message and redelivers one that
      was not acknowledged. A Kafka group has one position a partition, so a commit can pass over a failure, but the log
      stays and I can replay it.
    wrong: “RabbitMQ is in memory and Kafka is on disk, so only Kafka is safe.” Either is as safe as it is configured to be.
    follow_up: Can Kafka acknowledge single messages?
    follow_up_answer: Yes, in a share group. A released message comes back alone, and order is given up.
    claims: [rabbit-publish/confirms, rabbit-restart/both, rabbit-ack/manual, skipped-failure/harm]

  acks:
    theme: Sending
    ask: What does each `acks` level wait for, and which is the default?
    points:
      - 0 waits for nothing, and 1 for the leader's own log.
      - "`all` waits for every replica that is in the ISR at that moment."
      - The default is `all`, in librdkafka and in Java since 3.0.
    answer: >-
      With 0 the producer expects no reply, so it misses even a request that never arrived. With 1 the leader replies once it
      has appended the message, which then dies with it if no follower has fetched it. With `all` it replies once the whole
      current ISR has it. That is the default today. Older Java clients used 1.
    wrong: “`all` waits for every replica”, or “for a majority”. It waits for the ISR, which can be the leader alone.
    follow_up: Does `acks=1` get a message to consumers sooner?
    follow_up_answer: No. Consumers read up to the high watermark, which waits for the ISR whatever `acks` is. Only the producer hears sooner.
    claims: [fire-and-forget/harm, leader-dies/harm, leader-dies/acks-all]

  send-returned:
    theme: Sending
    ask: "`send()` returned without an exception. Has the message been delivered?"
    points:
      - No. It is in a buffer in the producer's own memory.
      - The outcome comes later, in a callback or a future, which somebody has to read.
      - Flush or close before exit. A killed process loses its buffer anyway.
    answer: >-
      It has only been queued. A background thread batches it and sends it, and the verdict arrives in the callback or the
      future. If I ignore that, a refusal is silent. If the process ends without a flush, the buffer goes with it. So I treat
      a message as sent only when its delivery report says so.
    wrong: “Yes, because we use `acks=all`.” That decides when the report says success, and not when `send()` returns.
    follow_up: Why not wait for each send?
    follow_up_answer: It is safe, but it costs a round trip a message and defeats batching. A callback learns the same.
    claims: [exit-without-flush/harm, ignored-errors/harm, ignored-errors/callback]

  timeout:
    theme: Sending
    ask: A send failed with a timeout. Was the message stored?
    points:
      - Nobody knows. The request may have been lost, or only its reply.
      - Sending it again from the application can duplicate it, even with idempotence.
      - So it carries an id of its own, and the consumer deduplicates.
    answer: >-
      A timeout means that I stopped waiting. The broker may have stored the message and failed to tell me. If I drop it I
      may lose it, and if I send it again I may double it, because to the client that is a new message. I send it again with
      the same business id, and let the consumer filter.
    wrong: “It failed, so it is not in Kafka.” Then the customer is told that the order failed, and it ships.
    follow_up: Which errors do mean that it was not stored?
    follow_up_answer: >-
      A definite refusal, such as a message that is too large, provided that no earlier attempt is in doubt. So does an error
      before it entered the buffer.
    claims: [lost-ack/no-retries, application-resend/harm]

  retries-duplicate:
    theme: Sending
    ask: How can a producer's retry make a duplicate?
    points:
      - The write succeeds, and its acknowledgement is lost.
      - The producer cannot tell that from a lost request, and sends the batch again.
      - Without idempotence the broker appends it again, at new offsets.
    answer: >-
      The leader stores a batch, and the connection breaks before the reply arrives. From the producer's side that looks just
      like a request that never got there, so it retries. The broker has no way to know the batch again, and the log now has
      two copies at different offsets.
    wrong: “Turn retries off.” That swaps duplicates for failures, some of which were in fact stored.
    follow_up: Can the consumer filter these out by offset?
    follow_up_answer: No. The copies have different offsets. It needs an id inside the message.
    claims: [lost-ack/harm, lost-ack/no-retries]

  idempotence:
    theme: Sending
    ask: How does the idempotent producer work?
    points:
      - The producer gets an id, and numbers its records for each partition.
      - The leader confirms a batch that it already has without storing it, and refuses one that leaves a gap.
      - It needs `acks=all`, retries, and at most five requests in flight.
    answer: >-
      Each batch carries a producer id, an epoch and a sequence number for its partition. The broker remembers each producer's
      last five batches. A retry of one of them is confirmed and not appended, and a batch that arrives too early is refused,
      which keeps the order too. The numbers are in the log, so a new leader knows them.
    wrong: “The broker compares keys or contents.” It never looks at either.
    follow_up: Why five requests in flight?
    follow_up_answer: That is how many batches the broker remembers. It could not recognise the retry of an older one.
    claims: [lost-ack/idempotence, retry-reorder/idempotence]

  idempotence-misses:
    theme: Sending
    ask: Idempotence is on, and you still see duplicates. Where from?
    points:
      - The application sent the message again, so it has a new sequence number.
      - The producer restarted, so it has a new producer id.
      - The consumer processed one record twice.
    answer: >-
      Idempotence removes the client's own retries, for the life of one producer. If my code calls `send()` again, or the
      process restarts and works through its input again, the broker sees new messages. And it does nothing about a consumer
      that crashes before its commit. I would look at the offsets: two offsets point at the producer, and one at the consumer.
    wrong: “That cannot happen, since idempotence is exactly-once.”
    follow_up: What one measure covers all three?
    follow_up_answer: An id given at the source, which the consumer stores in the same transaction as its effect.
    claims: [application-resend/harm, application-resend/restart, application-resend/idempotent-consumer]

  how-many-retries:
    theme: Sending
    ask: What would you set `retries` to?
    points:
      - Leave it. The default is practically unlimited, so 3 or 10 lowers it.
      - "`delivery.timeout.ms` is the real limit: two minutes in Java, five in librdkafka."
      - The application still needs a plan for when that runs out.
    answer: >-
      I leave it alone and choose `delivery.timeout.ms`, since I care how long an outage I ride out and not how many attempts
      that takes. Three retries can be spent in a second, which is less than a failover. When the timeout does expire the
      callback gets an error, and the message has to be kept somewhere else.
    wrong: “Ten, to be safe.” The default is over two billion.
    follow_up: Do unlimited retries make `acks=1` safe?
    follow_up_answer: No. A message that was acknowledged is never retried, and those are the ones that `acks=1` loses.
    claims: [retries-run-out/harm, retries-run-out/unlimited, retries-run-out/timeout, leader-dies/retries]

  outage:
    theme: Sending
    ask: The whole cluster is down for a minute. What does your producer do?
    points:
      - It buffers, and delivers late if the brokers return within `delivery.timeout.ms`.
      - With a full buffer, Java blocks for `max.block.ms` and librdkafka raises an error.
      - The buffer is memory, so a restart in that minute loses it.
    answer: >-
      At first nothing seems wrong: sends go into the buffer, and arrive once the brokers are back. A message that waits
      longer than the delivery timeout fails. When the buffer fills, Java's `send()` blocks the calling thread, and
      librdkafka refuses at once. If I must take orders through an outage, they go into an outbox on disk first.
    wrong: “`send()` is asynchronous, so it never blocks.” In Java it blocks for buffer space, and for metadata.
    follow_up: A stale message must never arrive. Is `retries=0` enough?
    follow_up_answer: No. A message that never left the buffer has used no retry. Shorten the delivery timeout, and let the consumer check its age.
    claims: [send-during-outage/harm, send-during-outage/timeout, send-during-outage/buffer-blocks]

  client-defaults:
    theme: Sending
    ask: A service is ported from Java to Python with the same settings. What changes?
    points:
      - Idempotence is on by default in Java, and off in librdkafka.
      - Java auto-commits inside `poll()`. librdkafka does so on a timer, possibly ahead of the work.
      - The default partitioners differ, and so do the default isolation levels.
    answer: >-
      The defaults change. confluent-kafka is built on librdkafka, where idempotence is off, keys are hashed with CRC32 in
      place of murmur2, and consumers are `read_committed`. Its auto-commit runs in the background, so the loop that repeated
      messages after a crash in Java can lose them in Python. I set all four explicitly.
    wrong: “Nothing, since the guarantees come from the broker.” Most of them come from the client.
    follow_up: What does `acks=1` do to Java's default idempotence?
    follow_up_answer: It turns it off, with no error. Had you asked for idempotence explicitly, the client would refuse to start.
    claims: [lost-ack/defaults, consumer-crash/harm, consumer-crash/harm on java, key-moves/two-clients]

  order:
    theme: Order
    ask: What order does Kafka guarantee?
    points:
      - Order within one partition, and none across partitions.
      - One key goes to one partition, so a key keeps its order.
      - A total order takes one partition, and so one consumer in a group.
    answer: >-
      A partition is read in the order in which it was written. Across partitions there is no order. So I choose as key the
      thing whose events must stay in sequence, such as the account. That holds as long as the producer is idempotent and the
      consumer does not hand one key's messages to several threads.
    wrong: “A topic is first in, first out.” Only if it has one partition.
    follow_up: Two producers write the same key. In which order do their messages lie?
    follow_up_answer: In the order in which the leader appended them, which need not be the order of the events.
    claims: [retry-reorder/three-partitions, retry-reorder/order-by-key, retry-reorder/one-partition]

  retry-reorder:
    theme: Order
    ask: One producer, one partition, and the messages are out of order. How?
    points:
      - Several requests were in flight. An early one failed, and a later one succeeded.
      - The retry landed behind the later batch.
      - Idempotence prevents it, with up to five in flight.
    answer: >-
      The producer sends batch two without waiting for the answer to batch one. If one is refused for a passing reason and two
      is accepted, the retry of one is appended after two. With idempotence the broker sees a gap in the sequence numbers and
      refuses two as well, so both are sent again in order.
    wrong: “You must set in-flight requests to 1.” That advice is older than idempotence, and costs throughput.
    follow_up: Does idempotence keep the order when the application itself sends a failed message again?
    follow_up_answer: No. That is a new message, and goes behind whatever was sent in the meantime.
    claims: [retry-reorder/harm, retry-reorder/idempotence]

  key-partition:
    theme: Order
    ask: Does a key always go to the same partition?
    points:
      - Only while the number of partitions stays the same.
      - Only if every producer uses the same partitioner.
      - Old messages do not move, so new ones can overtake them.
    answer: >-
      The producer takes the key's hash modulo the number of partitions. Add a partition and many keys move, while their
      earlier messages stay behind, perhaps unread. And Java and librdkafka hash differently by default, so two services can
      put one key in two places.
    wrong: “Yes, the broker keeps track of it.” The broker has no say, since the producer picks.
    follow_up: How do you add partitions without breaking the order?
    follow_up_answer: Pause the producers, let the consumers drain, and then add them. Or move to a new topic in the same way.
    claims: [key-moves/harm, key-moves/two-clients, key-moves/one-partitioner]

  isr:
    theme: Replication
    ask: What is the ISR?
    points:
      - The leader, and the followers that have caught up with it recently.
      - A follower leaves after `replica.lag.time.max.ms`, 30 seconds by default.
      - "`acks=all` waits for it, and the next leader comes from it."
    answer: >-
      It is the set of in-sync replicas: the leader, and each follower that has reached the leader's end within the last 30
      seconds. It does two jobs. An `acks=all` write waits for all its members, and a new leader is picked from among them.
      Together those mean that the new leader has every confirmed write. It can shrink to the leader alone.
    wrong: “The replicas that have exactly what the leader has.” A member can be seconds behind.
    follow_up: A follower hangs. What do `acks=all` producers notice?
    follow_up_answer: Their writes stall until it is dropped from the ISR, and then go on without it.
    claims: [shrunken-isr/harm, leader-dies/harm]

  min-isr:
    theme: Replication
    ask: What does `min.insync.replicas` do?
    points:
      - It is a floor. With a smaller ISR, `acks=all` writes are refused.
      - It is not the number of acknowledgements awaited. That is the whole ISR.
      - It is set on the topic or the broker, and the default is 1.
    answer: >-
      It stops `acks=all` from quietly coming to mean one broker. When the ISR is smaller than this number, the leader refuses
      those writes, and the producer keeps them and retries. It trades availability for durability. With three replicas I set
      it to two. It does not refuse writes with `acks=1`.
    wrong: “The leader replies as soon as two replicas have it.” With three in sync it waits for three.
    follow_up: Replication factor 1 and `min.insync.replicas=2`. What happens to writes?
    follow_up_answer: Since Kafka 3.7 they succeed, since the floor is capped at the replication factor. Older brokers refused them.
    claims: [shrunken-isr/min-isr-2, shrunken-isr/capped]

  three-replicas:
    theme: Replication
    ask: Three replicas, with `min.insync.replicas=2`. How many broker failures do you survive?
    points:
      - Writes go on with one broker down, and stop with two.
      - A confirmed write is on at least two brokers, so it survives the loss of any one disk.
      - Availability and durability are two separate answers.
    answer: >-
      For taking writes, one: with two down the ISR is below the floor and producers are refused. For keeping data, a
      confirmed write is on every replica that was in sync, which is usually three and at worst two. So one disk can always be
      lost, and two if the ISR was full.
    wrong: “Two, because one copy is left.” That copy takes no `acks=all` writes.
    follow_up: Why not two replicas with a floor of 2, or three with a floor of 3?
    follow_up_answer: Then any one broker's absence stops writes, and that includes every routine restart.
    claims: [disk-lost/one-of-three-down, disk-lost/two-of-three-down, rolling-restart/two-replicas]

  leader-dies:
    theme: Replication
    ask: Walk me through what happens when a partition's leader dies.
    points:
      - The controller misses its heartbeats, and picks a new leader from the ISR, with a higher epoch.
      - Clients refresh their metadata, and producers retry what was not acknowledged.
      - The old leader returns as a follower, and truncates what the new one never had.
    answer: >-
      The controller notices after the broker's session timeout, nine seconds by default, and makes another member of the ISR
      leader. Clients find it and retry. Whatever only the old leader had is gone: when it returns it cuts its log back to
      match. With `acks=all` none of that had been confirmed, so the producer sends it again. With `acks=1` it is lost.
    wrong: “The replicas vote, and the missing messages are merged in later.” The controller picks, and logs are never merged.
    follow_up: Is a graceful restart safe with `acks=1`?
    follow_up_answer: No. The leader hands over to a member of the ISR without waiting for it to catch up.
    claims: [leader-dies/harm, leader-dies/acks-all, rolling-restart/harm]

  unclean:
    theme: Replication
    ask: What is an unclean leader election, and would you allow it?
    points:
      - No replica that is known to be complete is left, and one that is behind becomes leader.
      - Confirmed messages are lost, and their offsets are used again.
      - It is off by default. The partition then waits, with no leader.
    answer: >-
      When every in-sync replica is gone, Kafka can wait for one to return or promote one that fell behind. Promoting it brings
      the partition back at once, and makes its short log the truth, even for writes confirmed with `acks=all`. I allow it
      where fresh data matters more than complete data, such as metrics, and never for orders.
    wrong: “It is the election after an unclean shutdown.” It is about who is elected, and not about how the old leader ended.
    follow_up: It is off, and the only in-sync broker is never coming back. Now what?
    follow_up_answer: An operator forces an unclean election for that partition, accepts the loss, and refills from the source if there is one.
    claims: [shrunken-isr/harm, shrunken-isr/clean-election]

  ack-disk:
    theme: Replication
    ask: Does an acknowledgement mean that the message is on disk?
    points:
      - No. It is in the operating system's page cache on each in-sync replica.
      - A crash of the broker's process loses nothing. A failure of its machine can.
      - Kafka relies on replicas that fail independently. `flush.messages=1` forces the disk, at a price.
    answer: >-
      By default Kafka writes to the page cache and leaves flushing to the operating system. That survives a killed broker, and
      replication covers one machine's losing power. It does not cover all replicas' losing power together. So I spread them
      over racks or zones, and force a flush only where I cannot.
    wrong: “Yes, Kafka is a log on disk”, or “it flushes every second”. By default it has no flush timer for messages.
    follow_up: One broker of three loses power in the middle of a write. Is its log corrupt?
    follow_up_answer: The torn batch fails its checksum at start-up. The broker cuts it off and fetches it again from the leader.
    claims: [power-loss/harm, power-loss/sigkill, power-loss/flush-messages, power-loss/torn]

  split-brain:
    theme: Replication
    ask: A leader is cut off from the cluster, but producers still reach it. What happens?
    points:
      - A new leader is elected, while the old one still believes that it leads.
      - With `acks=1` it confirms writes that it later truncates.
      - With `acks=all` it can confirm nothing, since it cannot shrink the ISR without the controller.
    answer: >-
      For a while two brokers think that they lead. The old one goes on appending. Under `acks=all` it waits for followers that
      no longer fetch from it, so producers time out and move to the new leader. Under `acks=1` it says yes. When it is back in
      touch it sees a higher leader epoch, and truncates all of those writes.
    wrong: “Leader epochs prevent the loss.” They make the replicas agree, by deleting one side.
    follow_up: Could a consumer have read those writes?
    follow_up_answer: No. The old leader's high watermark could not move without its followers.
    claims: [zombie-leader/harm, zombie-leader/acks-all]

  last-replica:
    theme: Replication
    ask: What problem do eligible leader replicas solve?
    points:
      - The last member of the ISR can crash and come back without its unflushed data.
      - It used to be elected all the same, and the others truncated to match.
      - The controller now remembers replicas that left the ISR with everything confirmed, and prefers them.
    answer: >-
      Suppose that the ISR shrinks to the leader, which then loses power. It used to be the only lawful successor, although its
      log had lost its tail, so confirmed writes vanished despite `acks=all` and a floor of two. Below the floor the high
      watermark stands still, so a follower that left at that point has everything confirmed. Kafka 4 tracks those and can elect one.
    wrong: “It is a new name for unclean election.” An eligible replica is known to be complete.
    follow_up: Does it help with `min.insync.replicas=1`?
    follow_up_answer: Hardly. A lone leader then goes on confirming writes, so no follower that left is complete.
    claims: [last-replica/harm, last-replica/eligible-leaders]

  committed-offset:
    theme: Consuming
    ask: What is a committed offset?
    points:
      - One number for each group and partition, which is the next offset to read.
      - It covers everything before it, and is no receipt for one message.
      - It is read when a partition is assigned. A running consumer goes by its own position.
    answer: >-
      It is a bookmark that a group keeps in the `__consumer_offsets` topic: where the next owner of this partition should
      start. Committing 43 says that everything up to 42 is done. It deletes nothing, and it does not steer a running consumer,
      which moves on whether it commits or not.
    wrong: “It acknowledges a message, and one that I do not commit comes back.” The next commit covers it.
    follow_up: You have processed offset 42. What do you commit?
    follow_up_answer: Offset 43. With 42 that message would be repeated after each restart.
    claims: [skipped-failure/harm, consumer-crash/seek]

  auto-commit:
    theme: Consuming
    ask: Is auto-commit safe?
    points:
      - It depends on the client and on the loop.
      - Java commits inside `poll()`, so a loop that finishes each batch first is at-least-once.
      - librdkafka commits on a timer whatever it has handed out, so a crash can lose messages.
      - Handing messages to other threads makes it lose on either.
    answer: >-
      In Java it commits the previous poll's records during a later poll. If I finish them before I poll again, a crash only
      repeats. In librdkafka a background timer commits whatever I have been given, finished or not, so a crash can lose. There
      I turn `enable.auto.offset.store` off and store each offset after its work.
    wrong: “Auto-commit always loses messages, and manual commits are exactly-once.” Neither is true.
    follow_up: Does a shorter commit interval make it safer?
    follow_up_answer: It shortens what is repeated. In librdkafka it also makes it likelier that the commit is ahead of the work.
    claims: [consumer-crash/harm, consumer-crash/harm on java, consumer-crash/store-after]

  before-or-after:
    theme: Consuming
    ask: Do you commit before or after processing?
    points:
      - Before, a crash loses the rest of the batch.
      - After, a crash repeats the start of the batch.
      - Usually after, with an idempotent handler.
    answer: >-
      The work and the commit are two steps, and a crash can fall between them. If I commit first, the next consumer starts
      after work that was never done. If I commit last, it repeats work that was. A repeat can be filtered and a loss cannot, so
      I commit after, and make the handler idempotent.
    wrong: “Commit after every message, and there are no duplicates.” The gap is smaller, and still there.
    follow_up: How do you close the gap altogether?
    follow_up_answer: Make the two steps one, by storing the offset in the same database transaction as the effect.
    claims: [consumer-crash/commit-before, consumer-crash/commit-after, idempotent-consumer/offsets-in-database]

  sync-or-async:
    theme: Consuming
    ask: Synchronous or asynchronous commits?
    points:
      - A synchronous commit blocks and tells you of failure, which bounds the repeats.
      - An asynchronous one is quicker, and can fail unnoticed while the work goes on.
      - A failed commit means repeats, and not loss.
    answer: >-
      Asynchronous commits keep the loop moving, and one failure hardly matters because the next commit covers it. But if they
      keep failing I work on without knowing, and all of it is repeated. A synchronous commit costs a round trip and limits that
      to a batch. A common mix is asynchronous in the loop, and synchronous on revocation and shutdown.
    wrong: “Asynchronous commits can lose messages.” Not if they come after the work.
    follow_up: Why not simply retry a failed asynchronous commit?
    follow_up_answer: A later commit may have succeeded in the meantime, and the retry would move the offset back.
    claims: [commit-fails/harm, commit-fails/synchronous]

  idempotent-consumer:
    theme: Consuming
    ask: How do you make a consumer idempotent?
    points:
      - Each message has a unique id, given at its source.
      - The id is stored durably, in the same transaction as the effect.
      - A unique constraint decides, and not a read followed by a write.
    answer: >-
      I insert the message's id into a table with a primary key, in the same transaction as the change that it causes. If the
      id is there already, I skip the message. A crash keeps both or neither. Where the effect is naturally idempotent, such as
      setting a row to a version, I need no table.
    wrong: “Keep a set of the keys that I have seen.” Memory dies in the very crash that causes the repeat, and a key is not an id.
    follow_up: Would ids in Redis do, with the effect in Postgres?
    follow_up_answer: No. Those are two writes again, and a crash between them loses or repeats.
    claims: [idempotent-consumer/harm, idempotent-consumer/keys, idempotent-consumer/ids-in-database]

  poison:
    theme: Consuming
    ask: One message fails every time that it is processed. What do you do?
    points:
      - Retrying for ever blocks its partition, and skipping loses it.
      - Retry a few times, then write it to a dead-letter topic.
      - Commit only once that write is confirmed, and have somebody watch that topic.
    answer: >-
      I give it a few tries, in case the fault is a passing one. Then I send it to a dead-letter topic with the error and its
      origin, wait for the acknowledgement, and commit. The rest of the partition moves on, and an alert brings somebody to
      repair and replay it. The price is order: later messages for its key go first.
    wrong: “Do not commit it, and Kafka will redeliver it.” The consumer reads on, and the next commit passes it.
    follow_up: And if the order for that key matters?
    follow_up_answer: Park that key's later messages too until it is repaired, or stop the partition and page somebody.
    claims: [skipped-failure/harm, skipped-failure/seek-and-retry, skipped-failure/dead-letter]

  downstream-down:
    theme: Consuming
    ask: The database behind your consumer is down for ten minutes. What should the consumer do?
    points:
      - Stop taking messages, and leave the backlog in Kafka.
      - Pause the partitions and keep polling, so that it stays in its group.
      - Go back to the failed message, and resume when a trial succeeds.
    answer: >-
      Nothing is wrong with these messages, so I neither skip them nor dead-letter them. I pause the partitions, seek back to the
      one that failed, and keep calling `poll()`, which now returns nothing but keeps my place in the group. Now and then I try
      again. Lag grows, and holding a backlog is what Kafka is for.
    wrong: “Log the error and carry on.” Failing is fast, so it races through ten minutes of messages and loses them all.
    follow_up: Why not just sleep in the handler until it is back?
    follow_up_answer: After `max.poll.interval.ms`, five minutes by default, the consumer leaves its group and cannot commit.
    claims: [downstream-outage/harm, downstream-outage/circuit-breaker]

  rebalance:
    theme: Consuming
    ask: What starts a rebalance, and why can it charge a customer twice?
    points:
      - A member joins, leaves, goes silent or polls too late, or the partitions change.
      - A partition's new owner starts at the last commit, and repeats what was done since.
      - Commit when partitions are revoked, and be idempotent for when you cannot.
    answer: >-
      Any change in the group's members or partitions, so every deployment causes some. A partition is handed on with nothing
      but its committed offset. Work that the old owner had finished and not committed is done again. I commit in the revocation
      callback. A member that crashed or was evicted gets no such chance, so the handler is idempotent as well.
    wrong: “Cooperative rebalancing removes the duplicates.” It moves fewer partitions. Those that move still repeat.
    follow_up: What does the new consumer group protocol change?
    follow_up_answer: The broker works out the assignment and moves partitions a few at a time. A moved one still starts at its last commit.
    claims: [rebalance/harm, rebalance/commit-on-revoke, rebalance/cooperative]

  two-timeouts:
    theme: Consuming
    ask: What is the difference between `session.timeout.ms` and `max.poll.interval.ms`?
    points:
      - The session timeout is about heartbeats from a background thread. It catches a dead or cut-off process.
      - The poll interval is about your loop. It catches slow or stuck processing.
      - The defaults are 45 seconds and five minutes.
    answer: >-
      The first asks whether the process is alive, and the second whether it is making progress. A slow handler keeps sending
      heartbeats, so only the poll interval evicts it. Its commit is then refused and the batch comes again, which can go on for
      ever. I cure that with smaller batches or a longer interval.
    wrong: “A slow consumer misses heartbeats, so raise the session timeout.”
    follow_up: What does a long session timeout cost?
    follow_up_answer: A crashed consumer's partitions stand still for that long.
    claims: [slow-consumer/harm, slow-consumer/smaller-batches, consumer-cut-off/longer-timeout]

  one-reader:
    theme: Consuming
    ask: A partition has one consumer in a group. So can two consumers ever process the same message at once?
    points:
      - Yes. One that is frozen or cut off loses its partition without knowing it.
      - It finishes the batch in hand, while the new owner processes the same one.
      - Kafka refuses its commit, but cannot stop its side effects.
    answer: >-
      Yes. A long pause makes a consumer miss its heartbeats, and the group gives its partition away. When it wakes it still has a
      batch in memory and carries on, since it only learns the news from Kafka. Its commit is refused, but by then it has charged
      the cards. The protection has to be where the effect is.
    wrong: “No, the assignment is a lock.” It is a lease, and its holder can sleep through the end of it.
    follow_up: Is it enough to check whether the id is done, and then do it?
    follow_up_answer: No. Both can check before either writes. Use a unique constraint, inside the transaction.
    claims: [consumer-cut-off/harm, consumer-cut-off/network]

  thread-pool:
    theme: Consuming
    ask: You hand messages to a thread pool to go faster. What can go wrong?
    points:
      - They finish out of order, and a commit covers everything before it.
      - A commit past a slow message loses it in a crash.
      - Commit only the finished prefix of each partition, and keep a key on one thread.
    answer: >-
      If 50 finishes while 45 is still running and I commit 51, a crash loses 45. So for each partition I commit only up to the
      first unfinished message, and accept that later ones may be repeated. Auto-commit has to be off. I also route by key to keep
      the order, and pause when the pool is full.
    wrong: “Each thread commits its own message when it is done.” There is only one position to commit.
    follow_up: What is the simpler way to go faster?
    follow_up_answer: More partitions and more consumers, or a share group if order does not matter.
    claims: [parallel-handlers/harm, parallel-handlers/prefix]

  more-consumers:
    theme: Consuming
    ask: Lag is growing. Will more consumers help?
    points:
      - Up to the number of partitions. Any more sit idle.
      - Not if one partition is hot, or the bottleneck is downstream.
      - Lag is delay and not loss, until retention catches up.
    answer: >-
      Only while there are partitions to give them, since each partition has one reader in the group. First I look at the lag of
      each partition. If it is all on one, that is a hot key or a stuck message, and more consumers change nothing. If it is a
      passing peak, the log absorbs it and it drains by itself.
    wrong: “Yes, consumers scale without limit.”
    follow_up: So you add partitions. What is the catch?
    follow_up_answer: Keys move, which can reorder them, and the existing backlog stays where it is.
    claims: [burst/three-consumers, burst/four-consumers]

  reset-policy:
    theme: Retention
    ask: When does `auto.offset.reset` apply?
    points:
      - Only when the group has no committed offset, or its offset is out of the log's range.
      - The default, `latest`, passes over everything that is already there.
      - A third choice raises an error, which is `none` in Java and `error` in librdkafka.
    answer: >-
      Only when there is no valid place to resume: a new or renamed group, commits that have expired, or an offset that retention
      has deleted. Otherwise the commit wins. `latest` then skips the backlog, `earliest` reads all that is left, and the third
      choice stops and makes a person decide.
    wrong: “With `earliest` the consumer starts from the beginning each time.”
    follow_up: How do you replay yesterday, then?
    follow_up_answer: Stop the group and reset its offsets to a time with `kafka-consumer-groups`, or look the time up and seek in code.
    claims: [offset-reset/harm, offset-reset/earliest, retention-overtakes/error, offset-reset/replay-time]

  lag-retention:
    theme: Retention
    ask: A consumer is down for longer than the topic's retention. What happens?
    points:
      - Retention deletes by age or size, read or not.
      - Its offset is out of range, so the reset policy moves it on, by default with no error.
      - Alert on the age of the oldest unread message, against the retention.
    answer: >-
      The brokers delete old segments without looking at any group. The consumer returns, finds that its offset is gone, and resets.
      With `earliest` it misses what was deleted, and with `latest` it misses the rest of the backlog too. Its lag drops, so the
      graph looks like a recovery. Retention has to cover the longest outage plus the time to catch up.
    wrong: “Kafka keeps a message until it has been consumed.” That is a queue. Kafka is a log.
    follow_up: Retention is seven days. Can a message go sooner?
    follow_up_answer: Yes, if `retention.bytes` is reached first, if it carries an old timestamp, or if the topic is compacted.
    claims: [retention-overtakes/harm, retention-overtakes/latest]

  compaction:
    theme: Retention
    ask: Does log compaction lose messages?
    points:
      - It removes a key's older values on purpose, and keeps at least the latest.
      - A consumer that is behind may never see the values in between.
      - It suits state, and not events that each count.
    answer: >-
      By design, yes. A compacted topic promises the latest value of each key, and not its history. That is right for a customer's
      current address. It is wrong for payments keyed by account, since a consumer that falls behind sees only the last one. The
      survivors keep their offsets and their order.
    wrong: “Compaction is compression”, or “it removes duplicates”.
    follow_up: Can you rely on seeing each key only once?
    follow_up_answer: No. The cleaner runs in the background, and leaves the active segment alone.
    claims: [compaction/harm, compaction/delete]

  exactly-once-inside:
    theme: Exactly once
    ask: How does exactly-once work from one topic to another?
    points:
      - The output and the input's offsets are written in one transaction.
      - After a crash it is aborted, and the input is processed again.
      - Readers of the output must be `read_committed`.
    answer: >-
      The processor opens a transaction, produces its output, adds its consumer's offsets with `sendOffsetsToTransaction`, and commits.
      Both take effect or neither does. After a crash the half-written output is aborted and the batch is done again, and
      `read_committed` readers see only the attempt that committed. The code may run twice. Its result in Kafka counts once.
    wrong: “Commit the transaction, and then commit the consumer's offsets.” A crash between the two repeats the batch.
    follow_up: The processor also sends an email. How many go out?
    follow_up_answer: One for each attempt. An abort takes back nothing outside Kafka.
    claims: [read-process-write/offsets-inside, read-process-write/offsets-outside]

  exactly-once-database:
    theme: Exactly once
    ask: How do you get exactly-once from Kafka into a database?
    points:
      - Kafka's transactions do not include the database.
      - Store the offset or the message's id in the same database transaction as the data.
      - With offsets, seek to the stored one whenever a partition is assigned.
    answer: >-
      I let the database's transaction do it. With each change I write either the message's id, under a unique constraint, or the
      partition's next offset. After a crash, the ids filter the repeats, or I seek to the stored offset and there are none. Kafka's
      own commit is then only a convenience.
    wrong: “Set a `transactional.id`, and `isolation.level=read_committed`.” Those cover writes to Kafka.
    follow_up: Ids or offsets?
    follow_up_answer: Offsets take one row a partition, but miss a message that the producer stored twice. Ids catch that, and need pruning.
    claims: [idempotent-consumer/offsets-in-database, application-resend/idempotent-consumer]

  fencing:
    theme: Exactly once
    ask: What is a zombie producer, and how is it fenced?
    points:
      - An old instance that was given up for dead, and wakes up beside its replacement.
      - The replacement starts with the same `transactional.id`, which raises the epoch and aborts the open transaction.
      - The old epoch is refused from then on, and that producer must close.
    answer: >-
      An instance pauses, a replacement takes over its work, and then it wakes and carries on. If both use one `transactional.id`, the
      replacement's `initTransactions` has raised that id's epoch and aborted what was open. Brokers refuse the old epoch, so the zombie
      gets a fatal error and cannot commit.
    wrong: “Give each process a random `transactional.id`.” Then this mechanism never sees them as the same producer.
    follow_up: On a fencing error, do you abort and try again?
    follow_up_answer: No. Close the producer and stop. Starting it again would fence the healthy instance.
    claims: [zombie-producer/harm, zombie-producer/fencing]

  aborted:
    theme: Exactly once
    ask: Who sees the messages of an aborted transaction?
    points:
      - They stay in the log, followed by an abort marker.
      - "`read_uncommitted` consumers get them, and that is Java's default."
      - "`read_committed` consumers skip them, and wait behind any open transaction."
    answer: >-
      Transactional messages are appended as they are sent, and an abort only adds a marker. So any `read_uncommitted` consumer processes
      them, which in Java is the default, though not in librdkafka. A `read_committed` consumer drops them. It reads only up to the first
      transaction that is still open.
    wrong: “Nobody, since they are rolled back.” Nothing is removed.
    follow_up: A `read_committed` consumer has stopped, with lag and no errors. Why?
    follow_up_answer: A producer has left a transaction open. It holds up even plain messages behind it, until it ends or times out.
    claims: [aborted-transaction/harm, aborted-transaction/defaults on java, aborted-transaction/open-transaction]

  outbox:
    theme: Exactly once
    ask: A service has to update its database and publish an event. How do you keep the two in step?
    points:
      - They are two writes, and a crash between them breaks either order.
      - Write the event to an outbox table, in the same transaction as the change.
      - A relay sends it, and clears it only on the acknowledgement. That is at-least-once.
    answer: >-
      If I write the database first I can lose the event, and if I publish first I can announce what never happened. So I write only to the
      database: the change and an outbox row, in one transaction. A relay publishes the rows and marks them once
      Kafka confirms. It may repeat one after a crash, so consumers deduplicate.
    wrong: “Call `send()` inside the database transaction.” A rollback does not take the message back, and a commit does not wait for it.
    follow_up: Can the relay delete the row as soon as `send()` returns?
    follow_up_answer: No. The message is then only in a buffer, and the gap is back.
    claims: [outbox/harm, outbox/outbox, outbox/cleared-early]

  design-payments:
    theme: Design
    design: true
    ask: Design a payment flow over Kafka that never loses a payment and never charges twice. The card provider is an outside HTTP API.
    points:
      - A payment id is made at the source, and the caller's own retries reuse it.
      - The payment and an outbox row are written in one transaction.
      - "`acks=all`, idempotence, three replicas with a floor of two, and the account as key."
      - The consumer records its intent, calls the provider with the id as idempotency key, records the result, and then commits.
      - A timeout from the provider means unknown, so ask or retry with the same key.
      - An outage pauses, a bad payment is dead-lettered, and a daily job reconciles.
    answer: >-
      I make every hop at-least-once and the effect idempotent. The id travels from the client through the outbox and a safely replicated
      topic to the consumer. No transaction of mine includes the provider, so it has to do the final deduplication: I pass the id as its
      idempotency key, and commit the offset only after I have stored its answer. Reconciliation catches what I have not thought of.
    wrong: “Turn on Kafka's exactly-once.” The charge is outside Kafka, and is repeated with each attempt.
    follow_up: The provider has no idempotency keys. Now what?
    follow_up_answer: >-
      Record the attempt before the call. After a crash, look the charge up by your reference before you try again. If you cannot look it
      up, you must choose between a missed charge and a double one, so send the doubtful ones to a person.
    claims: [outbox/outbox, application-resend/idempotent-consumer, read-process-write/offsets-inside]

  design-clicks:
    theme: Design
    design: true
    ask: Design the collection of a million clicks a second. Losing a few is acceptable, and slowing the site down is not.
    points:
      - Ask how much loss is acceptable, and measure it.
      - Send asynchronously, with linger, large batches and compression.
      - Never block a request. Bound the buffer, drop when it is full, and count the drops.
      - Choose `acks=1` or unclean election knowingly, for availability.
      - Use no key, or one that spreads evenly, and enough partitions for the consumers.
      - Size the retention for the longest outage downstream.
    answer: >-
      Here I spend durability to buy availability. Pages hand clicks to a bounded buffer and never wait, with a short delivery timeout and a
      callback that counts failures. Batching and compression bring most of the throughput. `acks=1` loses a moment's clicks at a failover,
      and unlike `acks=0` it still tells me of errors. I would measure `acks=all` first, since with batching it may cost little.
    wrong: “`acks=0`, since it is asynchronous and so cannot block.” Java's `send()` still blocks on a full buffer, and now the losses are invisible.
    follow_up: Advertisers are going to be billed from these clicks. What changes?
    follow_up_answer: Those clicks are now money. Give them ids and a topic of their own with the safe settings, and deduplicate before billing.
    claims: [send-during-outage/buffer-blocks, fire-and-forget/harm, fire-and-forget/acks-1]

  design-search:
    theme: Design
    design: true
    ask: Keep a search index in step with a product database. It must be possible to rebuild the index from nothing.
    points:
      - Changes come from an outbox or from the database's own log (change data capture), and not from two writes.
      - The product id is the key, with a fixed number of partitions and one partitioner.
      - Each message has the whole state and a version, and a deletion is a tombstone, which is a key with no value.
      - The topic is compacted, so it always holds each product's latest state.
      - The indexer writes only newer versions, and commits afterwards.
      - A rebuild is a new group that starts at `earliest`, into a new index.
    answer: >-
      The database is the truth, and its changes reach a compacted topic through an outbox, keyed by product. Each message is the whole product
      with a version, so applying it twice or late does no harm, and at-least-once is enough. To rebuild, a new group reads from the start into a
      fresh index, and I switch over when it has caught up.
    wrong: “Publish deltas, such as stock minus one.” Compaction drops some, and a repeat applies one twice.
    follow_up: An indexer was off for a week, and deleted products still show. Why?
    follow_up_answer: Tombstones are themselves removed after `delete.retention.ms`, a day by default. It never saw them, and needs a rebuild.
    claims: [compaction/harm, offset-reset/earliest, key-moves/harm]

  design-notifications:
    theme: Design
    design: true
    ask: Design a service that sends emails from a topic. The mail provider is slow and sometimes down, and some addresses always fail.
    points:
      - Decide for each kind of mail whether a repeat or a miss is worse.
      - A batch must fit into `max.poll.interval.ms`, with a timeout on each call.
      - Work in parallel with a share group, or with a pool that commits only the finished prefix.
      - When the provider is down, pause and keep polling.
      - When one address fails, retry a few times and then dead-letter it.
      - Record what was sent, by id, and alert on the backlog's age.
    answer: >-
      An email cannot be rolled back, so I choose at-least-once and keep repeats rare with a record of sent ids. Order does not matter, which suits
      a share group: each mail is acknowledged alone, and a slow one holds up no other. I tell two kinds of failure apart. An outage pauses the
      consumer, and a bad address goes to a dead-letter topic.
    wrong: “Retry in the handler until it works.” One bad address blocks the partition, and the eviction that follows sends the batch's other mails again.
    follow_up: After a four-hour outage, do you send the whole backlog?
    follow_up_answer: Not blindly. Drop what has expired, such as login codes, and keep within the provider's rate limit.
    claims: [slow-consumer/harm, downstream-outage/circuit-breaker, skipped-failure/share-group]

  design-balances:
    theme: Design
    design: true
    ask: Design a pipeline that reads transfers from one topic and writes running balances to another. No transfer may count twice, even in a deployment.
    points:
      - The account is the key, so one processor sees its transfers in order.
      - The output, the state and the input's offsets commit in one transaction.
      - The state is restored from a compacted topic, and does not live in memory alone.
      - Old instances are fenced, by `transactional.id` or by the group's generation.
      - Every reader is `read_committed`.
      - Transfers still carry ids, since the input itself may hold duplicates.
    answer: >-
      Everything here is inside Kafka, so transactions fit, and I would use Kafka Streams with `exactly_once_v2` before writing it myself. Each
      transaction holds the new balances, the changes to the state and the offsets. A crash aborts all three, and a zombie's commit is refused. The
      price is latency, since readers see nothing until the commit.
    wrong: “The producer is idempotent, so the balances are right.” A restart processes the batch again, as new messages.
    follow_up: A transfer touches two accounts, in two partitions. How?
    follow_up_answer: >-
      A first step writes a debit and a credit in one transaction, each keyed by its account. Both will be applied, though a reader may see one
      before the other.
    claims: [read-process-write/offsets-inside, zombie-producer/fencing, aborted-transaction/read-committed]
