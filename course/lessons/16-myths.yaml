myths:
  # Sending

  send-never-blocks:
    says: Sending is asynchronous, so the call itself never blocks and never fails.
    explain: >-
      The call puts the message into a buffer, and the buffer has a limited size. When an outage has filled it, Python's
      `produce()` raises `BufferError`. Java's `send()` blocks for up to `max.block.ms`, one minute by default, and then
      reports a `BufferExhaustedException` to the callback and the future.
    claims: [send-during-outage/buffer-raises, send-during-outage/buffer-blocks]

  error-means-not-stored:
    says: If the producer gets an error, or no acknowledgement, the message was not stored.
    explain: >-
      Either the request or only its response may have been lost, and the producer cannot tell which. After a timeout or a
      broken connection, the outcome is *unknown*. So do not tell the customer that the purchase has failed.
    claims: [lost-ack/no-retries]

  retry-reorders:
    says: A retry can change the order of two messages that have the same key and the same partition.
    holds: true
    explain: >-
      A partition keeps the order in which the leader *appended* the messages. If the leader rejects one batch and accepts
      the next, the retry of the first batch is stored after the second. Idempotence prevents this. It is on by default in
      Java, but off in librdkafka.
    claims: [retry-reorder/harm]

  no-retries-no-late-arrival:
    says: With `retries=0`, a message that is sent during an outage will not arrive after the outage.
    explain: >-
      A retry is a second attempt, and a message that waits in the buffer has not had its first attempt. The producer sends
      it when a broker is available again. The setting that limits this wait is `delivery.timeout.ms`.
    claims: [send-during-outage/harm]

  ten-retries:
    says: Adding `retries=10` to a producer's settings makes it safer.
    explain: >-
      That was true before Kafka 2.1, when Java's default was 0. Today the default in both clients is 2147483647, so they
      retry until the delivery timeout. A smaller number can only make them stop sooner. The run shows how quickly three
      retries are used up.
    code: |
      from kafka_lab.clients.java import jvm

      jvm.start()
      serializer = "org.apache.kafka.common.serialization.StringSerializer"
      needed = {"bootstrap.servers": "127.0.0.1:1", "key.serializer": serializer, "value.serializer": serializer}
      config = jvm.kafka("clients.producer.ProducerConfig")(jvm.java_map(needed))  # It connects to nothing.
      print("Java's default for retries is", config.getInt("retries"))
    prints: Java's default for retries is 2147483647
    claims: [retries-run-out/harm, retries-run-out/unlimited]

  # Duplicates

  idempotence-is-exactly-once:
    says: "`enable.idempotence=true` gives you exactly-once processing."
    explain: >-
      It removes only the duplicates that the client's own retries cause, within one producer instance. If your code sends a
      message again, or a restarted program does, the broker sees a new message. The setting also does not stop a consumer
      from processing a record twice.
    claims: [application-resend/harm, application-resend/restart]

  idempotence-one-in-flight:
    says: Idempotence needs `max.in.flight.requests.per.connection=1`.
    explain: >-
      A broker remembers the last five batches of each producer in a partition. So up to five requests may be in flight, and
      the order is still preserved. The run uses five.
    code: |
      from confluent_kafka import KafkaException, Producer

      for requests in (5, 6):
          try:
              Producer({"enable.idempotence": True, "max.in.flight": requests, "log_level": 0})
              print(requests, "in flight: accepted")
          except KafkaException as error:
              print(requests, "in flight:", error.args[0].str())
    prints: "5 in flight: accepted\n6 in flight: Failed to create producer"
    claims: [retry-reorder/idempotence]

  acks-1-in-java:
    says: In Java, setting `acks=1` can cause duplicates that the defaults would have prevented.
    holds: true
    explain: >-
      Idempotence needs `acks=all`. Unless you set `enable.idempotence=true` explicitly, Java resolves the conflict by
      turning idempotence off. It raises no error, and only logs "Idempotence will be disabled because acks is set to 1" at
      INFO level.
    claims: [lost-ack/acks-1]

  at-most-once-repeats:
    says: With at-most-once delivery, a message may still be processed twice.
    explain: >-
      At-most-once guarantees that no message is processed twice, and in exchange messages may be lost. It needs a producer
      that never stores a second copy, and a consumer that commits before it processes. If you see duplicates, your system
      is not at-most-once.
    claims: [lost-ack/no-retries, consumer-crash/commit-before]

  # Replicas

  retries-save-acks-1:
    says: "`acks=1` with retries gives at-least-once delivery."
    explain: >-
      A producer retries only messages that were *not* acknowledged. With `acks=1`, the leader acknowledges a message
      without waiting for its followers, and the producer removes it from its buffer. If the leader dies before a follower
      has fetched the message, the message is lost.
    claims: [leader-dies/retries]

  planned-restart:
    says: A planned, graceful restart of the brokers can lose acknowledged messages.
    holds: true
    explain: >-
      With `acks=1` it can. When a leader shuts down, the controller moves leadership to a follower in the ISR, and an
      in-sync follower may still lack the newest records. With `acks=all` this loses nothing, because a message is
      acknowledged only after that follower has it.
    claims: [rolling-restart/harm]

  all-means-every-replica:
    says: "`acks=all` waits until every replica has the message."
    explain: >-
      It waits only for the replicas that are in the ISR *at that moment*. Followers that fall behind are removed from the
      ISR, so it can shrink to only the leader. `min.insync.replicas` makes the leader reject writes in that state, but only
      if you increase it from its default of 1.
    claims: [shrunken-isr/harm]

  min-isr-counts-acks:
    says: With `min.insync.replicas=2`, a write is acknowledged as soon as two replicas have it.
    explain: >-
      `acks=all` waits for the whole ISR, whatever its size. `min.insync.replicas` is the minimum *size* of the ISR. If the
      ISR is smaller, the leader rejects `acks=all` writes with `NOT_ENOUGH_REPLICAS`. Since Kafka 3.7 the broker caps the
      setting at the replication factor, so it has no effect on a topic with one replica.
    claims: [shrunken-isr/whole-isr, shrunken-isr/capped]

  min-isr-on-the-producer:
    says: You set `min.insync.replicas` on the producer, next to `acks`.
    explain: >-
      It is a topic setting, and the brokers have a default for it. librdkafka rejects it as an unknown key. Java's producer
      ignores it and starts normally, so the topic keeps its own value, which is 1 by default.
    code: |
      from confluent_kafka import KafkaException, Producer

      try:
          Producer({"acks": "all", "min.insync.replicas": 2})
      except KafkaException as error:
          print(error.args[0].str())
    prints: 'No such configuration property: "min.insync.replicas"'

  acknowledged-and-unreadable:
    says: A broker can acknowledge a message, and then hide it from every consumer.
    holds: true
    explain: >-
      `min.insync.replicas` rejects only writes with `acks=all`. A write with `acks=1` is stored and acknowledged. But
      consumers read only up to the high watermark, and since Kafka 3.7 the high watermark does not advance while the ISR is
      smaller than `min.insync.replicas`.
    claims: [shrunken-isr/unreadable]

  two-of-two:
    says: Two replicas with `min.insync.replicas=2` is a good configuration for production.
    explain: >-
      It protects the messages that are written, but it has no spare replica. If either broker is down, `acks=all` writes
      stop, and that includes every planned restart. With three replicas and `min.insync.replicas=2`, writes continue while
      one broker is down.
    claims: [rolling-restart/two-replicas, disk-lost/one-of-three-down]

  epochs-prevent-loss:
    says: Leader epochs prevent the loss of messages in a failover.
    explain: >-
      Leader epochs (KIP-101) make the replicas *consistent*. A returning replica uses them to find the offset at which its
      log starts to differ from the new leader's log. It truncates everything from there, even records that were
      acknowledged. Epochs replaced an older rule that could truncate too much, but they cannot save a record that the new
      leader never had.
    claims: [zombie-leader/harm]

  # The disk

  ack-means-disk:
    says: An acknowledged message is on a disk.
    explain: >-
      By default it is only in the page cache, which is the operating system's memory, on each replica that the write waited
      for. Kafka assumes that those machines do not fail at the same time. The lab emulates the worst case of a power cut,
      in which the operating system had not yet written anything to disk.
    claims: [power-loss/harm]

  kill-every-broker:
    says: You can `kill -9` every broker at once, and lose nothing that was acknowledged with `acks=all`.
    holds: true
    explain: >-
      Many articles say that a broker crash loses the page cache. But the page cache belongs to the operating system, which
      continues to run and writes the data to disk as usual. The page cache is lost only when the machine itself fails. With
      `acks=1`, killing a leader can lose messages, because a follower without them may take over.
    claims: [power-loss/sigkill]

  flushes-every-second:
    says: By default Kafka forces its log to disk every second, or every 10,000 messages.
    explain: >-
      Those two numbers are in the sample `server.properties`, in lines that are commented out. Both real defaults are the
      largest signed 64-bit number, which means never. Kafka forces a segment to disk after it has started the next segment,
      and at a clean shutdown. Otherwise the operating system decides. Setting `flush.ms` on a topic is not enough either: a
      broker checks it only every `log.flush.scheduler.interval.ms`, and that default also means never. The lab sets that
      interval to 200 ms.
    code: |
      import jpype

      from kafka_lab.runtime import jars, java

      quiet = ("-Dorg.slf4j.simpleLogger.defaultLogLevel=off", "--enable-native-access=ALL-UNNAMED")
      jpype.startJVM(*quiet, jvmpath=str(java.library()), classpath=jars.fetch("node"))
      nothing_set = jpype.JClass("java.util.HashMap")()
      config = jpype.JClass("org.apache.kafka.storage.internals.log.LogConfig")(nothing_set)  # The broker's own class.
      for key in ("flush.messages", "flush.ms"):
          print(key, "is", config.getLong(key))
    prints: "flush.messages is 9223372036854775807\nflush.ms is 9223372036854775807"

  unclean-and-torn:
    says: Unclean leader election is how Kafka handles a write that a crash left incomplete.
    explain: >-
      Log recovery handles that. A broker that starts after a crash checks the length and the checksum of each recent batch.
      It truncates an incomplete batch, and fetches it again from the leader. An *unclean* leader election is something
      different: it makes an out-of-sync replica the leader.
    claims: [power-loss/torn]

  endless-retries:
    says: With `acks=all` and unlimited retries, every message that you send is stored and stays stored.
    explain: >-
      The runs show three ways in which a message can still be lost. Retries end at the delivery timeout, with an error that
      your code must handle. A producer that crashes loses its buffer. And a power cut on all in-sync replicas loses the
      records that were not yet on disk.
    claims: [retries-run-out/timeout, exit-without-flush/sigkill, power-loss/harm]

  # Consuming

  auto-commit-always-loses:
    says: Auto-commit always loses messages when a consumer crashes in the middle of a batch.
    explain: >-
      It depends on the client and on how the consumer stops. In these runs the process is killed. Java auto-commits in a
      later `poll()`, so a kill in the middle of a batch causes duplicates and no loss. librdkafka commits on a background
      timer, and loses messages if the timer fires during the batch, unless you store each offset yourself after processing.
      This does not make Java's auto-commit safe, because both clients also commit in `close()`. If the handler throws an
      exception and try-with-resources or `finally` closes the consumer, the rest of the batch is lost.
    claims: [consumer-crash/harm on java, consumer-crash/harm on librdkafka, consumer-crash/store-after]

  manual-commit-no-repeats:
    says: Committing manually, synchronously and after processing prevents duplicates.
    explain: >-
      It prevents loss. Processing and committing are still two steps. If the consumer crashes between them, the consumer
      that takes over processes the same messages again. You need an idempotent consumer to make those duplicates harmless.
    claims: [consumer-crash/commit-after]

  early-commit-repeats:
    says: Committing too early makes a consumer process messages again.
    explain: >-
      The opposite is true. The committed offset is where the next consumer starts. After an early commit and a crash, that
      consumer skips unprocessed messages, so they are lost. It is a late commit that causes duplicates, because the next
      consumer starts before messages that were already processed.
    claims: [consumer-crash/commit-before]

  lost-with-no-lag:
    says: A group can have a lag of zero, and have lost messages that are still in the log.
    holds: true
    explain: >-
      `kafka-consumer-groups.sh` measures lag from the committed offset to the end of the log. Java's `records-lag-max`
      metric measures it from the consumer's position. Neither knows which messages were processed, so a consumer that skips
      messages has a lower lag.
    claims: [downstream-outage/harm]

  uncommitted-comes-back:
    says: A consumer acknowledges each message, and a message that it does not commit is delivered again.
    explain: >-
      A consumer group has one committed offset per partition. When you commit a later message, that commit also covers the
      message that you left out. Only *share* groups (KIP-932) keep a state for each message.
    claims: [skipped-failure/harm, skipped-failure/share-group]

  seek-recovers:
    says: After a crash, seeking to the committed offset recovers the messages that were lost.
    explain: >-
      A new consumer starts at the committed offset anyway. The messages were lost because the commit had already passed
      them, so they are *before* that offset. To recover them, seek to an earlier offset or time.
    claims: [consumer-crash/seek]

  set-of-keys:
    says: A consumer is idempotent if it keeps the keys that it has seen in a set, and skips them.
    explain: >-
      This has two faults. First, the crash that causes the duplicate also erases a set in memory. Second, a key usually
      identifies a customer and not a message, so the filter drops that customer's later purchases. Store the message's own
      id, in the same database transaction as its effect.
    claims: [idempotent-consumer/harm, idempotent-consumer/keys]

  heartbeats-evict-the-slow:
    says: A consumer with a slow handler is removed from its group because it misses heartbeats.
    explain: >-
      A background thread sends the heartbeats (KIP-62), and it continues while the handler runs. The limit that a slow loop
      exceeds is `max.poll.interval.ms`, so a longer session timeout does not help. Java logs "consumer poll timeout has
      expired", and librdkafka logs "Application maximum poll interval (…) exceeded".
    claims: [slow-consumer/harm, slow-consumer/longer-interval]

  # Old messages

  backlog-is-only-late:
    says: A backlog only looks like loss. The messages wait until the consumer reads them.
    explain: >-
      They wait only as long as the topic's retention allows, seven days by default. Then the broker deletes them, even if
      nobody has read them. With `auto.offset.reset` at `earliest` or `latest`, the client logs an offset reset and
      continues, and your code gets no error.
    claims: [retention-overtakes/harm]

  new-group-skips:
    says: With the default settings, a new consumer group never sees the messages that were sent before it started.
    holds: true
    explain: >-
      If a group has no committed offset for a partition, `auto.offset.reset` decides where it starts. The default in both
      clients is `latest`, although the lab normally sets `earliest`. The older messages are still in the log. The same rule
      applies to a partition that is added later, so even an existing group can skip that partition's first messages.
    claims: [offset-reset/harm]

  compaction-protects:
    says: Turning compaction on reduces the risk of losing messages.
    explain: >-
      Compaction removes messages on purpose. It may remove any record for which a newer record with the same key exists. It
      keeps the latest *state* of each key, but a consumer that is behind misses the earlier updates.
    claims: [compaction/harm]

  cleaner-compacts:
    says: "`log.cleaner.enable=true` is how you make a topic compacted."
    explain: >-
      That is a broker setting. It is on by default, and deprecated in current versions. It only starts the log cleaner's
      threads, and they compact only topics whose `cleanup.policy` includes `compact`. In this run the cleaner is on, and
      the topic keeps every record.
    claims: [compaction/delete]

  # Transactions

  exactly-once-is-experimental:
    says: Exactly-once semantics (EOS) is still an experimental feature of Kafka.
    explain: >-
      Transactions and the idempotent producer (KIP-98) were released with Kafka 0.11 in 2017, and brokers support them by
      default. But they cover less than the name suggests. They cover only reading from Kafka and writing to Kafka.
    claims: [read-process-write/offsets-inside]
    source: https://github.com/apache/kafka/blob/trunk/clients/src/main/java/org/apache/kafka/clients/producer/KafkaProducer.java

  transaction-then-commit:
    says: If you write your results in a transaction and commit the consumer's offsets after it, you have exactly-once.
    explain: >-
      A crash between the two commits duplicates the batch, just as it would without a transaction. The offsets must be
      *inside* the transaction, through `send_offsets_to_transaction()` in Python or `sendOffsetsToTransaction()` in Java.
      Even then, an email or a database row is outside the transaction and can be duplicated.
    claims: [read-process-write/offsets-outside, read-process-write/offsets-inside]

  aborted-is-readable:
    says: A Java consumer with the default settings processes the messages of aborted transactions.
    holds: true
    explain: >-
      Aborted records stay in the log, and only a `read_committed` consumer skips them. Many articles say that
      `read_committed` is the default. That is true for librdkafka, but Java's default is `read_uncommitted`.
    claims: [aborted-transaction/defaults on java, aborted-transaction/defaults on librdkafka]

  read-committed-only-transactional:
    says: A `read_committed` consumer gets only messages that were written in transactions.
    explain: >-
      It also gets non-transactional messages. But it reads only up to the last stable offset (LSO), where the oldest open
      transaction starts. So messages behind an open transaction wait until that transaction ends.
    claims: [aborted-transaction/open-transaction]

  abort-on-any-error:
    says: Whatever goes wrong in a transaction, abort it and begin the next one.
    explain: >-
      There are three kinds of error. After a retriable error, you repeat the same call. After an abortable error, you
      abort. After a fatal error, you can only close the producer. Fencing is fatal, because another instance has taken the
      `transactional.id` and has already aborted the transaction. Java throws `ProducerFencedException`.
    code: |
      from confluent_kafka import KafkaException, Producer

      import kafka_lab as kl

      cluster = kl.start()
      topic = cluster.create_topic("myth-fencing")
      settings = {"bootstrap.servers": cluster.bootstrap_servers, "transactional.id": "myth", "log_level": 0}
      old, new = Producer(settings), Producer(settings)
      old.init_transactions()
      old.begin_transaction()
      old.produce(topic, b"an invoice")
      old.flush()
      new.init_transactions()  # The replacement takes over the transactional.id.
      for call in (old.commit_transaction, old.abort_transaction):
          try:
              call()
          except KafkaException as error:
              print(f"{call.__name__} raised. Fatal: {error.args[0].fatal()}. {error.args[0].str()}")
    prints: "abort_transaction raised. Fatal: True."

  # Settings

  default-acks:
    says: A producer's defaults are `acks=1` and no idempotence.
    explain: >-
      Those were Java's defaults before Kafka 3.0 (KIP-679). Today both clients default to `acks=all`, which is also written
      as -1. Idempotence is on in Java and off in librdkafka. So with the defaults, a lost acknowledgement causes duplicates
      in librdkafka but not in Java.
    code: |
      from kafka_lab.clients.java import jvm

      jvm.start()
      serializer = "org.apache.kafka.common.serialization.StringSerializer"
      needed = {"bootstrap.servers": "127.0.0.1:1", "key.serializer": serializer, "value.serializer": serializer}
      config = jvm.kafka("clients.producer.ProducerConfig")(jvm.java_map(needed))  # It connects to nothing.
      print("Java: acks", config.getString("acks"), "and idempotence", config.getBoolean("enable.idempotence"))
    prints: "Java: acks -1 and idempotence True"
    claims: [lost-ack/defaults on java, lost-ack/defaults on librdkafka]

  settings-apply-later:
    says: If you change the settings object after you have created the client, the client uses the new values.
    explain: >-
      A client copies its settings once, in its constructor. This is true for Java's `Properties` and for Python's
      dictionary. To change a setting, create a new client.
    code: |
      from confluent_kafka import KafkaException, Producer

      settings = {"message.max.bytes": 1000, "log_level": 0}
      before = Producer(settings)
      settings["message.max.bytes"] = 1_000_000
      after = Producer(settings)
      for name, producer in (("before", before), ("after", after)):
          try:
              producer.produce("purchases", bytes(5000))
              print("Made", name, "the change: takes 5,000 bytes")
          except KafkaException as error:
              print("Made", name, "the change:", error.args[0].name())
    prints: "Made before the change: MSG_SIZE_TOO_LARGE\nMade after the change: takes 5,000 bytes"

  auto-commit-key:
    says: "`auto.commit=false` turns a consumer's auto-commit off."
    explain: >-
      That setting does not exist. The correct name is `enable.auto.commit`. librdkafka rejects a key that it does not know.
      Java accepts any key, because a plug-in might need it, so the consumer runs with auto-commit on.
    code: |
      from confluent_kafka import Consumer, KafkaException

      from kafka_lab.clients.java import jvm

      settings = {"group.id": "billing", "auto.commit": "false"}
      try:
          Consumer(settings)
      except KafkaException as error:
          print("librdkafka:", error.args[0].str())

      jvm.start()
      reader = "org.apache.kafka.common.serialization.StringDeserializer"
      needed = {"bootstrap.servers": "127.0.0.1:1", "key.deserializer": reader, "value.deserializer": reader}
      config = jvm.kafka("clients.consumer.ConsumerConfig")(jvm.java_map(needed | settings))  # It connects to nothing.
      print("Java: no error, and enable.auto.commit is", config.getBoolean("enable.auto.commit"))
    prints: "librdkafka: No such configuration property: \"auto.commit\"\nJava: no error, and enable.auto.commit is True"

  topic-keys:
    says: A topic keeps messages for `message.max.retention.ms`, and forces them to disk every `flush.messages.flush.ms`.
    explain: >-
      Neither setting exists. The correct name of the first is `retention.ms`. The second joins the names of two settings,
      `flush.messages` and `flush.ms`. A broker validates the keys of a topic's configuration, so you can ask it before you
      trust an article.
    code: |
      from confluent_kafka.admin import AdminClient, NewTopic

      import kafka_lab as kl

      admin = AdminClient({"bootstrap.servers": kl.start().bootstrap_servers, "log_level": 0})
      for key in ("message.max.retention.ms", "flush.messages.flush.ms", "retention.ms"):
          topic = NewTopic("myth-keys", 1, config={key: "1000"})
          error = admin.create_topics([topic], validate_only=True)["myth-keys"].exception()
          print(error.args[0].str() if error else f"{key} is accepted")
    prints: |-
      Unknown topic config name: message.max.retention.ms
      Unknown topic config name: flush.messages.flush.ms
      retention.ms is accepted

  # RabbitMQ

  confirm-means-queued:
    says: In RabbitMQ, a publisher confirm means that the message is in a queue.
    explain: >-
      It means only that the broker has finished handling the message. If the message matches no queue, the broker drops it
      and still confirms it. With the `mandatory` flag, the broker returns the message to the publisher before it sends the
      confirm.
    claims: [rabbit-publish/unroutable, rabbit-publish/mandatory]

  durable-is-enough:
    says: In RabbitMQ, a durable queue keeps its messages when the broker restarts.
    explain: >-
      Durable means only that the *queue* still exists after a restart. In a classic queue, each message must also be
      persistent, and the publisher must wait for the confirm. Even then a power cut can lose it, because a classic queue
      does not call fsync before it confirms. A quorum queue writes every message to disk, and confirms after the fsync.
    claims: [rabbit-restart/harm, rabbit-restart/both]
