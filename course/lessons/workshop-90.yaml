predictions:
  acks:
    ask: With `acks=1` and a thousand retries, the leader dies before its followers have purchases 100 to 199. What happens to them?
    claim: leader-dies/retries
    choices:
      - text: The retries save them. The client sends them to the new leader.
        expect: {lost: 0, failed: 0}
        reply: A client retries only purchases that were not acknowledged. The leader had acknowledged these.
      - text: They are never charged, and checkout gets an error for each.
        expect: {failed: 1..}
        reply: Each send gets only one delivery report, and these reports showed success.
      - text: They are never charged, and nobody gets an error.
        expect: {lost.broker: 1.., failed: 0}
    explain: >-
      The producer forgets a purchase when it is acknowledged. With `acks=1`, that can happen while the leader has the only
      copy.
  lost-ack:
    ask: Purchases 20 to 29 are stored, but their acknowledgement is lost. Checkout's Python client has its default retry settings. What happens to them?
    claim: lost-ack/harm
    choices:
      - text: Each is charged once. The leader sees that it already has them.
        expect: {duplicated: 0, lost: 0, failed: 0}
        reply: The leader does not compare the contents of purchases. It treats this retry as ten new purchases.
      - text: Each is charged twice.
        expect: {duplicated.producer: 1..}
      - text: None is charged, because none was acknowledged.
        was: None is charged, since none was acknowledged.
        expect: {delivered: ..40, duplicated: 0}
        reply: The leader does not know that its acknowledgement was lost, so the purchases stay in its log.
    explain: >-
      The client cannot tell a lost acknowledgement from a lost request. So it sent the purchases again, and the leader stored
      them again.
  isr:
    ask: Purchases 100 to 199 are sent with `acks=all` while both followers are out of sync. Then the leader dies. What happens to them?
    claim: shrunken-isr/harm
    choices:
      - text: The leader cannot acknowledge them alone, so the client sends them to the next leader.
        expect: {lost: 0, failed: 0}
        reply: The leader waits only for the in-sync replicas, and it was the only one.
      - text: The leader refuses them, and checkout gets an error for each.
        expect: {failed: 1..}
        reply: A topic setting can make the leader refuse them, but this topic has the default value.
      - text: They are acknowledged, and then lost.
        expect: {lost.broker: 1.., failed: 0}
    explain: '"All" means all in-sync replicas. If the ISR is only the leader, `acks=all` is no safer than `acks=1`.'
  commits:
    ask: Billing is killed at purchase 45, in the batch from 40 to 59. Where does the new process start?
    claim: consumer-crash/harm
    choices:
      - text: At 40, so that five purchases are charged twice.
        was: At 40, so that five orders are charged twice.
        expect: {duplicated.consumer: 1.., lost: 0}
        reply: That happens with the Java client, which has no background timer for commits. Billing uses the Python client.
      - text: At 45, so that every purchase is charged once.
        was: At 45, so that every order is charged once.
        expect: {duplicated: 0, lost: 0}
        reply: The client returned twenty purchases at once. It cannot see which of them the loop has charged.
      - text: At 60, so that fifteen purchases are never charged.
        was: At 60, so that fifteen orders are never charged.
        expect: {lost.consumer: 1.., duplicated: 0}
    explain: The Python client's timer commits every purchase that the client has returned to the program, even if it is not charged yet.

exercises:
  acks:
    goal: Let the same leader die, and get every purchase to billing. Duplicates are allowed.
    may_change: [producer]
    trials:
      - title: The leader dies before its followers have copied everything
        claim: leader-dies/harm
        with: {producer.acks: default}
        expect: {duplicated: 0..}
    starter: |
      lesson.check("acks", producer={"acks": 1, "retries": 0})
    hints:
      - Somebody must keep a second copy until the followers have the purchase. Who could keep it?
      - If purchases now count as *failed*, the client gave up on them. Is it allowed to send them again?
    solution: |
      lesson.check("acks", producer={"acks": "all", "retries": 2147483647})
    explain: >-
      You need both settings. With `acks=all`, the client keeps each purchase until the followers have it. With retries, it
      sends that purchase to the new leader.
  lost-ack:
    goal: Charge each purchase once, and do not report a charged purchase as failed.
    may_change: [producer]
    trials:
      - title: An acknowledgement is lost
        claim: lost-ack/harm
        expect: {failed_but_delivered: 0}
      - title: The network drops purchases before they reach the broker
        claim: fire-and-forget/harm
        with: {producer.acks: default}
    starter: |
      lesson.check("lost-ack", producer={"retries": 2147483647, "enable.idempotence": False})
    hints:
      - Without retries, checkout gets errors for purchases that billing has charged. Keep the retries, and make them harmless.
    solution: |
      lesson.check("lost-ack", producer={"retries": 2147483647, "enable.idempotence": True})
    explain: >-
      An idempotent producer gives its messages sequence numbers, and a retry has the same numbers. The leader sees that it
      already has those numbers, so it acknowledges the retry and does not store it again.
  isr:
    goal: Lose no purchase under the same fault. Also keep accepting purchases while one broker is down for an upgrade.
    may_change: [topic.replication.factor, topic.min.insync.replicas]
    trials:
      - title: The followers leave the ISR, and then the leader dies
        claim: shrunken-isr/harm
        expect: {duplicated: 0..}
      - title: One broker is down for an upgrade
        never: [writes-refused, no-leader]
        scenario:
          name: upgrade
          question: Does the topic accept writes while one of its replicas is down?
          producer: {acks: all, enable.idempotence: true}
          app: {consumers: 0}
          steps:
            - stop: leader
            - wait: new-leader
            - wait: {isr: 2}
            - send: 100
            - wait: answered-or-blocked
    starter: |
      lesson.check("isr", topic={"replication.factor": 3, "min.insync.replicas": 1})
    hints:
      - How many brokers must have a purchase, if any one of them may die?
      - How many replicas are in sync while one broker is down for its upgrade?
    solution: |
      lesson.check("isr", topic={"replication.factor": 3, "min.insync.replicas": 2})
    explain: >-
      A leader that is alone refuses the write with `NOT_ENOUGH_REPLICAS` (in Java, `NotEnoughReplicasException`). The client
      retries until two replicas are in sync, so the purchases are late but not lost. If that takes longer than
      `delivery.timeout.ms`, checkout gets an error. In production, also leave unclean leader election off.
  commits:
    goal: Charge every purchase, even if billing crashes at any moment. Duplicates are allowed.
    may_change: [consumer_app]
    trials:
      - title: Billing is killed at purchase 45
        claim: consumer-crash/commit-after
        expect: {duplicated.consumer: 0..}
    crash_map:
      with: {consumer.enable.auto.commit: false}
      repeats: any
    starter: |
      from confluent_kafka import KafkaException


      def billing(consumer, process):
          while True:
              messages = consumer.consume(20, timeout=0.1)
              for message in messages:
                  if message.error():
                      raise KafkaException(message.error())
              if messages:
                  consumer.commit(asynchronous=False)
              for message in messages:
                  process(message)


      lesson.check("commits", consumer_app=billing)
    hints:
      - This commit means "everything that the client has returned is done". At which line is that true?
    solution: |
      from confluent_kafka import KafkaException


      def billing(consumer, process):
          while True:
              messages = consumer.consume(20, timeout=0.1)
              for message in messages:
                  if message.error():
                      raise KafkaException(message.error())
                  process(message)
              if messages:
                  consumer.commit(asynchronous=False)


      lesson.check("commits", consumer_app=billing)
    explain: >-
      The work and the commit are two steps, so a crash can come between them. A commit before the work can lose purchases
      (at-most-once), and a commit after it can duplicate them (at-least-once). Choose duplicates, because your code can detect
      them. A loop that never commits also loses nothing here, because the lab sets `auto.offset.reset=earliest`: it reads the whole log
      again after each restart. With the default, `latest`, it would skip to the end of the log and lose purchases.
