causes:
  left-in-buffer:
    text: Checkout exited while purchases were still in its buffer.
    signs: >-
      the missing purchases are the last ones that checkout accepted before its process ended, and no broker ever stored
      them.
  unread-errors:
    text: Kafka rejected some purchases, and checkout did not check the delivery reports.
    signs: >-
      the brokers respond to Produce requests with errors, and checkout's log has no errors. The purchase numbers in the
      topic have gaps, but the offsets do not.
  stored-twice:
    text: Checkout sent purchases again that were already stored.
    signs: >-
      one purchase is stored at two offsets, billing received each offset once, and one of checkout's connections was
      closed.
  leader-ahead:
    text: The leader acknowledged purchases that its in-sync followers did not have yet, and died.
    signs: >-
      checkout gets successful delivery reports just before the leader changes. The ISR was full until then, and the old
      leader truncates its log when it returns.
  leader-alone:
    text: The leader was the only replica in the ISR, and an out-of-sync replica took over.
    signs: >-
      the ISR shrinks to one broker while writes continue, and the next leader is a broker that was not in the ISR.
  never-on-disk:
    text: Every replica had the purchases in memory, but none had them on disk.
    signs: >-
      whole machines fail at the same time. Afterwards the high watermark is lower, although no broker truncated its log.
  expired:
    text: The brokers deleted purchases before billing had read them.
    signs: >-
      the first offset in the log becomes higher than the committed offset.
  started-late:
    text: Billing had no committed offset, and started at the end of the log.
    signs: >-
      the missing purchases are still in the topic, and the group had no committed offset when billing started. The first
      offset that billing received is not the first offset in the log.
  committed-early:
    text: Billing committed offsets before it had processed them, and crashed.
    signs: >-
      billing receives more purchases than it bills, and then dies. The process that takes over starts after the purchases
      that the dead one had received.
  skipped:
    text: Billing failed to process some purchases, and committed past them.
    signs: >-
      single purchases are received but never billed, there is no restart, and the committed offset reaches the end of the
      log.
  crashed-before-commit:
    text: Billing crashed after it had processed purchases and before it had committed them.
    signs: >-
      each purchase is in the topic once, and a new billing process receives offsets that a dead process had already billed.
  too-slow:
    text: Billing took too long between two polls, and lost its partition.
    signs: >-
      each purchase is in the topic once. A billing process leaves its group without dying, and then receives the same
      offsets again.

incidents:
  1:
    page: >-
      **09:14, from support.** A few customers received their packages but were never charged. Billing's consumer lag is
      zero, so the billing team says that the purchases never reached Kafka.
    scenario:
      producer: {acks: all, enable.idempotence: true}
      topic: {min.insync.replicas: 2}
      consumer: {auto.commit.interval.ms: 100}
      app: {consumers: 0}
      steps:
        - send: 100
        - wait: replicated
        - stall: 45
        - start: consumer
        - wait: stalled
        - wait: [committed, elapsed: 2000]
        - kill: consumer
        - start: consumer
    shows: {expect: {lost.consumer: 1.., duplicated: 0}}
    expect: {duplicated.consumer: 0..}
    cause: committed-early
    hint: First find out whether the purchases are in the topic. Then compare what billing received with what it billed.
    fixes:
      - text: Commit more often, with `auto.commit.interval.ms=20`.
        with: {consumer.auto.commit.interval.ms: 20}
        reply: >-
          Auto-commit covers every message that the loop has received, billed or not. A faster timer only commits the
          unbilled messages sooner.
      - text: At startup, seek to the committed offset.
        with: {app.consumer: seek_to_committed}
        reply: A consumer starts there anyway. The missing purchases are before that offset.
      - text: Turn auto-commit off, and commit after each batch is billed.
        with: {consumer.enable.auto.commit: false, app.consumer: commit_after_work}
        cures: true
        reply: >-
          Nothing is lost. The part of the batch that was billed before the crash is billed again, so the next step is to
          make billing an idempotent consumer.
      - text: Turn auto-commit off, and commit as soon as a batch arrives.
        with: {consumer.enable.auto.commit: false, app.consumer: commit_before_work}
        reply: >-
          This also commits before processing, so a crash still loses the rest of the batch. It is at-most-once delivery.
    explain: >-
      librdkafka's auto-commit runs on a timer, and covers every message that the client has returned to the application.
      Billing was killed in the middle of a batch that was already committed, so the process that took over started after
      that batch. No client reports an error for this. The timer was 100 ms here. With the default of 5 seconds, the same
      loss happens less often. A lag of zero shows only that the committed offset has reached the end of the log. The
      purchases are still in the topic, so you can bill them by replaying those offsets. See lesson 09.

  2:
    page: >-
      **13:40, from finance.** Some cards were charged twice. Nothing was deployed today, and no process has restarted.
    scenario:
      producer: {acks: all}
      topic: {min.insync.replicas: 2}
      consumer: {enable.auto.commit: false}
      steps:
        - send: 40
        - wait: answered
        - cut: {link: acks, times: 1}
        - send: 10
        - wait: answered
        - send: 40
    shows: {expect: {duplicated.producer: 1.., lost: 0}}
    expect: {failed_but_delivered: 0}
    cause: stored-twice
    hint: Did billing read one record twice, or did it read two different records? Look at the topic to find out.
    fixes:
      - text: Make billing commit before it charges.
        with: {app.consumer: commit_before_work}
        reply: >-
          Billing read each offset only once. The topic contains two records for one purchase, and no commit strategy
          changes that.
      - text: Set `retries=0` in checkout.
        with: {producer.retries: 0}
        reply: >-
          Checkout is now told that some purchases failed, although they are stored and billed. Anybody who reacts to that
          error will send them again.
      - text: Set `min.insync.replicas=3` on the topic.
        with: {topic.min.insync.replicas: 3}
        reply: The write was already safely replicated. Only its acknowledgement was lost.
      - text: Set `enable.idempotence=true` in checkout.
        with: {producer.enable.idempotence: true}
        cures: true
        reply: >-
          The retry has the same sequence numbers as the first attempt, so the leader acknowledges it without storing it
          again.
    explain: >-
      A connection broke after the leader had stored a batch, and before the acknowledgement reached checkout. The client
      cannot distinguish that from a request that never arrived, so it correctly retried. Without idempotence the batch had
      no producer id, so the broker could not recognize the retry. Idempotence is off by default in librdkafka. See lesson
      05.

  3:
    page: >-
      **03:07, from the nightly reconciliation.** A block of purchases was never billed. Checkout logged a success for each
      of them, and the topic has three replicas.
    scenario:
      producer: {acks: 1}
      topic: {min.insync.replicas: 2}
      consumer: {enable.auto.commit: false}
      app: {consumers: 0}
      steps:
        - send: 40
        - wait: replicated
        - hold: replication
        - send: 25
        - wait: answered-or-blocked
        - kill: leader
        - heal: links
        - wait: new-leader
        - send: 40
        - wait: answered
        - start: consumer
    shows: {expect: {lost.broker: 25, duplicated: 0}}
    expect: {duplicated: 0..}
    cause: leader-ahead
    hint: >-
      Which purchases are now at the offsets where you expected the missing ones? And which brokers were in the ISR just
      before?
    fixes:
      - text: Set `min.insync.replicas=3` on the topic.
        with: {topic.min.insync.replicas: 3}
        reply: >-
          That setting rejects only writes with `acks=all`. The leader still acknowledges without waiting for its followers.
      - text: Set `acks=all` and `enable.idempotence=true` in checkout.
        with: {producer.acks: all, producer.enable.idempotence: true}
        cures: true
        reply: >-
          The old leader never acknowledges those purchases, so checkout still has them and sends them to the new leader.
      - text: Make the brokers force each write to disk, with `flush.messages=1`.
        with: {topic.flush.messages: 1}
        reply: >-
          The purchases were still in the old leader's log when it restarted. It truncated them itself, to match the new
          leader.
      - text: Make checkout wait for each delivery report before it accepts the next purchase.
        with: {app.producer: send_and_wait}
        reply: Each report says success. With `acks=1`, that still means only that the leader has the purchase.
    explain: >-
      With `acks=1`, the leader acknowledges a purchase as soon as it is in its own log. The followers had fallen behind,
      but not for long enough to leave the ISR, so the controller elected one of them. The new leader gave the same offsets
      to new purchases. No client gets an error for the lost ones. The returning broker only logs "Truncating to offset …".
      The missing purchases are no longer in Kafka, so you must send them again from checkout's own database. See lesson 04.

  4:
    page: >-
      **11:52, from support.** Customers are being charged more than once for one purchase. The payment provider has been
      slow all morning, but says that it has rejected nothing.
    scenario:
      producer: {acks: all, enable.idempotence: true}
      topic: {min.insync.replicas: 2}
      consumer: {enable.auto.commit: false, max.poll.interval.ms: 1500}
      app: {consumer: commit_and_carry_on, consumers: 0}
      steps:
        - send: 20
        - wait: replicated
        - slow: 130
        - start: consumer
        - wait: [committed, duplicated: 8]
    shows: {expect: {duplicated.consumer: 1.., lost: 0}}
    cause: too-slow
    hint: >-
      Did billing's process ever die? Measure the time from one "received" line to the next, and compare it with the
      settings.
    fixes:
      - text: Send heartbeats more often, with `heartbeat.interval.ms=100`.
        with: {consumer.heartbeat.interval.ms: 100}
        reply: A background thread sends the heartbeats, and they were on time. The problem is that the loop polled too late.
      - text: Take 4 purchases at a time instead of 20.
        with: {app.batch: 4}
        cures: true
        reply: A batch now finishes within the poll interval. In Java you set this with `max.poll.records`.
      - text: Commit asynchronously, so that the commit cannot delay the loop.
        with: {app.consumer: commit_asynchronously}
        reply: The time is spent on billing, and not on the commit. The consumer has already left the group when it commits.
      - text: Increase `max.poll.interval.ms` to 10 seconds.
        with: {consumer.max.poll.interval.ms: 10000}
        cures: true
        reply: >-
          The batch now finishes in time. The cost is that a consumer that really hangs keeps its partition for that long.
    explain: >-
      Because the provider was slow, one batch took longer than `max.poll.interval.ms`, which was 1.5 seconds here and is 5
      minutes by default. The client assumed that the application was stuck and left the group, so the commit after the
      batch failed. The consumer joined again and got the same batch. This would have repeated for as long as the provider
      was slow. librdkafka logs "Application maximum poll interval (1500ms) exceeded". Java logs "consumer poll timeout has
      expired", and its commit throws `CommitFailedException`. See lesson 10.

  5:
    page: >-
      **16:20, from finance.** The last few purchases before 16:00 were never billed. The brokers have been healthy all
      week, and neither service has logged an error.
    scenario:
      producer: {acks: all, enable.idempotence: true, linger.ms: 30000, batch.size: 16384}
      topic: {min.insync.replicas: 2}
      consumer: {auto.commit.interval.ms: 100}
      app: {producer: send_without_flush, message.bytes: 1000}
      steps:
        - send: 100
        - wait: answered-or-blocked
        - restart: producer
    shows: {expect: {lost.producer: 1..99, duplicated: 0}}
    cause: left-in-buffer
    hint: Are the missing purchases in the topic? What happened to checkout right after it accepted them?
    fixes:
      - text: Set `min.insync.replicas=3` on the topic.
        with: {topic.min.insync.replicas: 3}
        reply: No broker ever received these purchases, so no topic setting can protect them.
      - text: Make billing commit only after processing.
        with: {consumer.enable.auto.commit: false, app.consumer: commit_after_work}
        reply: That is a good change, but it does not fix this incident. Billing billed everything that was in the topic.
      - text: Make checkout call `flush()` before it exits.
        with: {app.producer: send_and_check}
        cures: true
        reply: >-
          The process now waits until every buffered purchase has a delivery report. That covers a normal exit, but not a
          `kill -9`.
      - text: Increase `delivery.timeout.ms` to ten minutes.
        with: {producer.delivery.timeout.ms: 600000}
        reply: The client can retry only while its process is running.
    explain: >-
      A routine deployment restarted checkout. `produce()` only puts a purchase into a buffer. The last batch was not full,
      so it waited there because of the long `linger.ms`, and the process exited without `flush()`. `acks=all` defines when
      a write is acknowledged, so it does not help a purchase that was never sent. At most, librdkafka warns on standard
      error: "Producer terminating with … still in queue or transit". See lesson 03.

  6:
    page: >-
      **Monday, 08:30, from finance.** Billing was stopped over the weekend for a database migration. It is running again
      and has caught up, but part of the weekend's revenue is missing.
    scenario:
      producer: {acks: all, enable.idempotence: true}
      topic: {min.insync.replicas: 2}
      consumer: {enable.auto.commit: false}
      steps:
        - send: 30
        - wait: replicated
        - wait: committed
        - stop: consumer
        - send: 50
        - wait: replicated
        - label: tidying
          set: {topic.retention.ms: 1000}
        - wait: expired
        - set: {topic.retention.ms: default}
        - send: 30
        - wait: replicated
        - start: consumer
    shows: {expect: {lost.broker: 50, duplicated: 0}}
    cause: expired
    hint: Look at the three lines of the first graph during the time when billing is stopped.
    fixes:
      - text: Make billing replay from offset 0 when it starts.
        with: {app.consumer: replay_from_offset}
        reply: The missing purchases cannot be replayed, because the brokers have deleted them. Offset 0 is deleted too.
      - text: Set `auto.offset.reset=latest` in billing.
        with: {consumer.auto.offset.reset: latest}
        reply: Billing now also skips the purchases that were still in the topic.
      - text: Keep `retention.ms` at seven days while billing is stopped.
        replace: {tidying: []}
        cures: true
        reply: >-
          The backlog is still there when billing returns. Retention must be longer than your longest outage plus the time
          to catch up.
      - text: Make the brokers force each write to disk, with `flush.messages=1`.
        with: {topic.flush.messages: 1}
        reply: The purchases were stored correctly. Retention deleted them on purpose.
    explain: >-
      Somebody shortened the retention for a while, to free disk space. Retention deletes a segment by its age, and does not
      check whether anybody has read it. The lab's brokers check retention every 0.3 seconds, and Kafka's default is every 5
      minutes. When billing returned, its committed offset was no longer in the log, so the broker responded with
      `OFFSET_OUT_OF_RANGE`. With `auto.offset.reset=earliest`, the client only logs an offset reset and continues, and the
      application gets no error. Alert when the age of the oldest unread purchase approaches the retention time. See lesson
      12.

  7:
    page: >-
      **14:05, from the wholesale team.** Sometimes one of their purchases is never billed. This has been happening for
      weeks, and neither service has restarted or logged an error.
    scenario:
      producer: {acks: all, batch.num.messages: 1}
      topic: {min.insync.replicas: 2, max.message.bytes: 2000}
      consumer: {enable.auto.commit: false}
      app: {producer: send_and_forget}
      steps:
        - send: {count: 40, oversize_every: 9}
        - wait: answered
    shows: {expect: {lost.producer: 4, duplicated: 0}}
    expect: {failed: 0..4, delivered: 36..}
    cause: unread-errors
    hint: Are the missing purchases in the topic? If not, check in the cluster's log whether checkout tried to send them.
    fixes:
      - text: Retry for longer, with `delivery.timeout.ms` at ten minutes.
        with: {producer.delivery.timeout.ms: 600000}
        reply: >-
          This is a permanent error, so the client does not retry. The purchase would be just as large on the next attempt.
      - text: Give every send a delivery callback that reports failures.
        with: {app.producer: send_and_check}
        cures: true
        reply: >-
          The purchases are still too large, but checkout now knows which ones failed, and can reject them or split them.
          They count as failed, and no longer as lost.
      - text: Make billing retry a purchase that it fails to process.
        with: {app.consumer: seek_and_retry}
        reply: Billing never received these purchases.
      - text: Set `acks=1`, so that fewer brokers can reject a purchase.
        with: {producer.acks: 1}
        reply: The leader is the broker that rejects them, and it does that with any value of `acks`.
    explain: >-
      Wholesale purchases are large, and some exceeded the topic's `max.message.bytes`. The leader rejected each of them,
      and the client put the error into a delivery report, but checkout had no callback to read it. In Python the error is
      `MSG_SIZE_TOO_LARGE`, "Broker: Message size too large". In Java it is `RecordTooLargeException`. A higher limit would
      let these purchases through, but only the callback also reveals the next kind of error. See lesson 03.

  8:
    page: >-
      **02:31, from the nightly reconciliation.** A block of acknowledged purchases was never billed. Checkout uses
      `acks=all`, so the checkout team says that this is impossible.
    scenario:
      producer: {acks: all}
      topic: {min.insync.replicas: 1, unclean.leader.election.enable: true}
      consumer: {enable.auto.commit: false}
      app: {consumers: 0}
      steps:
        - send: 30
        - wait: replicated
        - cut: replication
        - send: 1
        - wait: {isr: 1}
        - send: 29
        - wait: answered-or-blocked
        - kill: leader
        - heal: links
        - wait: new-leader
        - send: 30
        - wait: answered-or-blocked
        - start: consumer
    shows: {expect: {lost.broker: 30, duplicated: 0}}
    expect: {duplicated: 0..}
    cause: leader-alone
    hint: Which replicas does `acks=all` wait for? Compare the times of the delivery reports with the second graph.
    fixes:
      - text: Set `min.insync.replicas=2` on the topic.
        with: {topic.min.insync.replicas: 2}
        cures: true
        reply: >-
          A leader that is alone in the ISR rejects the purchases, so checkout retries until two replicas can store them.
      - text: Make the brokers force each write to disk, with `flush.messages=1`.
        with: {topic.flush.messages: 1}
        reply: The old leader had them on disk, and truncated them to match the new leader.
      - text: Set `unclean.leader.election.enable=false` on the topic.
        with: {topic.unclean.leader.election.enable: false}
        cures: true
        reply: >-
          The partition has no leader until the old one returns. That works only because its log survived, so set
          `min.insync.replicas=2` as well.
      - text: Make checkout wait for each delivery report before it accepts the next purchase.
        with: {app.producer: send_and_wait}
        reply: Each report says success, although only one broker has the purchase.
    explain: >-
      `acks=all` waits for all replicas in the ISR, and a network fault had reduced the ISR to the leader. When the leader
      died, an unclean leader election chose a follower that did not have those purchases. The loss needed two settings
      together: `min.insync.replicas=1`, which is the default, and unclean leader election, which is off by default. Alert
      on `UnderReplicatedPartitions`, which rose before anything was lost. In the lab a follower leaves the ISR after 3
      seconds, and Kafka's default is 30. See lesson 07.

  9:
    page: >-
      **10:45, from support.** A few purchases were never billed, and nobody can see a pattern. Billing commits manually
      after processing, and its consumer lag is zero.
    scenario:
      producer: {acks: all, enable.idempotence: true}
      topic: {min.insync.replicas: 2}
      consumer: {enable.auto.commit: false}
      app: {consumer: skip_failures}
      steps:
        - fail: {at: [6, 7, 19, 25], times: 1}
        - send: 30
        - wait: replicated
        - wait: caught-up
    shows: {expect: {lost.consumer: 4, duplicated: 0}}
    cause: skipped
    hint: Billing received them. Read its loop. What does the commit of the next purchase mean for a purchase that failed?
    fixes:
      - text: Increase `max.poll.interval.ms` to ten minutes.
        with: {consumer.max.poll.interval.ms: 600000}
        reply: Billing never polled late. It skipped those purchases immediately.
      - text: Run a second billing process, to handle the purchases that the first one skips.
        with: {app.consumers: 2}
        reply: A partition has only one reader in a group, and Kafka does not know that a purchase was skipped.
      - text: When a purchase fails, seek back to it and try again.
        with: {app.consumer: seek_and_retry}
        cures: true
        reply: >-
          These errors were transient, so the second attempt succeeds. A poison pill, which always fails, would block the
          partition. So limit the attempts, and then send the purchase to a dead-letter queue (DLQ).
      - text: Take one purchase at a time instead of 20.
        with: {app.batch: 1}
        reply: The consumer's position advances whether or not you commit, and the next commit covers the failed purchase.
    explain: >-
      A few calls to billing's database failed. The loop ignored the error and did not commit that purchase, because its
      author expected Kafka to deliver it again. But a commit does not acknowledge a single message. It covers all earlier
      offsets of the partition, so the next commit skipped the failed purchase. Kafka reports no error for this. See lesson
      11.

  10:
    page: >-
      **05:58, from the nightly reconciliation.** Acknowledged purchases are missing after an outage in the night. The
      service passed its design review: `acks=all`, idempotence, three replicas, and `min.insync.replicas=2`.
    scenario:
      producer: {acks: all, enable.idempotence: true}
      topic: {min.insync.replicas: 2}
      consumer: {enable.auto.commit: false}
      app: {consumers: 0}
      steps:
        - send: 60
        - wait: replicated
        - wait: answered
        - stop: producer
        - cut-power: brokers
        - start: stopped
        - wait: in-sync
        - send: 30
        - wait: answered
        - start: consumer
    shows: {expect: {lost.broker: 60, duplicated: 0}}
    cause: never-on-disk
    hint: >-
      Read exactly what monitoring says about each broker, and when. Where does a broker keep a record that it has just
      stored?
    fixes:
      - text: Set `min.insync.replicas=3` on the topic.
        with: {topic.min.insync.replicas: 3}
        reply: All three replicas already had the purchases, but only in memory.
      - text: Set `flush.ms=60000` on the topic.
        with: {topic.flush.ms: 60000}
        reply: >-
          The purchases were less than a minute old, so they had not been flushed yet. On a broker with default settings,
          `flush.ms` would not even limit the loss to a minute. The broker checks it only every
          `log.flush.scheduler.interval.ms`, and that default means never. The lab sets it to 200 ms.
      - text: Set `flush.messages=1` on the topic.
        with: {topic.flush.messages: 1}
        cures: true
        reply: >-
          Each replica now forces each write to disk, which makes every send slower. Most teams instead put the replicas in
          different racks or availability zones, with separate power.
      - text: Set `retention.ms=-1`, so that nothing is ever deleted.
        with: {topic.retention.ms: -1}
        reply: Retention deleted nothing. The purchases were never written to a disk.
    explain: >-
      All three brokers were in one rack, and the rack lost power. Kafka acknowledges a write when it is in the page cache
      of the in-sync replicas, and assumes that they do not all fail at the same time. The lab emulates the worst case, in
      which the operating system had not yet written anything to disk. See lesson 08.
