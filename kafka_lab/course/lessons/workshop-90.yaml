predictions:
  acks:
    ask: With `acks=1` and a thousand retries, the leader dies before its followers have orders 100 to 199. What becomes of them?
    claim: leader-dies/retries
    choices:
      - text: The retries save them. The client sends them to the new leader.
        expect: {lost: 0, failed: 0}
        reply: A client retries what was not acknowledged. These were.
      - text: They are never charged, and checkout gets an error for each.
        expect: {failed: 1..}
        reply: Each order gets one verdict, and theirs was success.
      - text: They are never charged, and nobody gets an error.
        expect: {lost.broker: 1.., failed: 0}
    explain: An acknowledgement lets the producer forget an order. With `acks=1` it comes while one broker has the only copy.
  lost-ack:
    ask: Orders 20 to 29 are stored, and checkout never hears so. It uses the Python client's defaults. What becomes of them?
    claim: lost-ack/harm
    choices:
      - text: Each is charged once. The leader sees that it already has them.
        expect: {duplicated: 0, lost: 0, failed: 0}
        reply: The leader does not look inside orders. To it, a retry is ten more of them.
      - text: Each is charged twice.
        expect: {duplicated.producer: 1..}
      - text: None is charged, since none was acknowledged.
        expect: {delivered: ..40, duplicated: 0}
        reply: The leader does not know that its answer went missing. What is stored stays stored.
    explain: The client cannot tell a lost answer from a lost request, so it sent them again, and the leader stored them again.
  isr:
    ask: Orders 100 to 199 are sent with `acks=all` while both followers are out of sync. Then the leader dies. What becomes of them?
    claim: shrunken-isr/harm
    choices:
      - text: The leader cannot acknowledge them alone, so the client sends them to the next leader.
        expect: {lost: 0, failed: 0}
        reply: It waits for the replicas that are in sync, and there was only itself to wait for.
      - text: The leader refuses them, and checkout gets an error for each.
        expect: {failed: 1..}
        reply: It can be told to refuse. Nobody had told this one.
      - text: They are acknowledged, and then lost.
        expect: {lost.broker: 1.., failed: 0}
    explain: '"All" means all that are in sync. With an ISR of one, `acks=all` promises no more than `acks=1`.'
  commits:
    ask: Billing dies at order 45, in a batch that runs from 40 to 59. Where does the new process start?
    claim: consumer-crash/harm
    choices:
      - text: At 40, so that five orders are charged twice.
        expect: {duplicated.consumer: 1.., lost: 0}
        reply: That is what Java's client does, because it commits only when it is asked for the next batch. This is Python's.
      - text: At 45, so that every order is charged once.
        expect: {duplicated: 0, lost: 0}
        reply: The client handed over twenty orders at once. It cannot see how far the loop has got.
      - text: At 60, so that fifteen orders are never charged.
        expect: {lost.consumer: 1.., duplicated: 0}
    explain: The Python client's timer commits whatever it has handed to the program, charged or not.

exercises:
  acks:
    goal: Let the same leader die, and get every order to billing. A repeat is allowed.
    may_change: [producer]
    trials:
      - title: The leader dies ahead of its followers
        claim: leader-dies/harm
        with: {producer.acks: default}
        expect: {duplicated: 0..}
    starter: |
      lesson.check("acks", producer={"acks": 1, "retries": 0})
    hints:
      - Somebody has to keep a copy until the followers have theirs. Who could?
      - If orders now count as *failed*, the client still has them. Is it allowed to send them again?
    solution: |
      lesson.check("acks", producer={"acks": "all", "retries": "unlimited"})
    explain: "`acks=all` makes the client keep each order, and retries let it hand that order to the next leader. It takes both."
  lost-ack:
    goal: Have each order charged once, and checkout told the truth about it.
    may_change: [producer]
    trials:
      - title: An acknowledgement is lost
        claim: lost-ack/harm
        expect: {failed_but_delivered: 0}
      - title: Orders vanish on their way to the broker
        claim: fire-and-forget/harm
        with: {producer.acks: default}
    starter: |
      lesson.check("lost-ack", producer={"retries": "unlimited", "enable.idempotence": False})
    hints:
      - With no retries, checkout is told that orders failed which billing has charged. Keep the retries, and make them harmless.
    solution: |
      lesson.check("lost-ack", producer={"retries": "unlimited", "enable.idempotence": True})
    explain: >-
      An idempotent producer numbers its messages, and a retry carries the same numbers. The leader sees that it has them,
      acknowledges, and stores nothing.
  isr:
    goal: Lose no order on that night, and refuse none on a day when one broker is down for an upgrade.
    may_change: [topic.replication.factor, topic.min.insync.replicas]
    trials:
      - title: The followers drop out, and then the leader dies
        claim: shrunken-isr/harm
        expect: {duplicated: 0..}
      - title: One broker is down for an upgrade
        never: [writes-refused, no-leader]
        scenario:
          name: upgrade
          question: Does the topic take writes while a broker that holds it is down?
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
      - How many brokers must have an order, if any one of them may die?
      - How many are in sync while one is being upgraded?
    solution: |
      lesson.check("isr", topic={"replication.factor": 3, "min.insync.replicas": 2})
    explain: >-
      A leader that is alone now refuses, and the client keeps the orders until two brokers can take them. The loss has
      become a wait. In production, leave unclean election off as well, as it is by default.
  commits:
    goal: Let billing crash at any moment, and have every order charged. A repeat is allowed.
    may_change: [consumer_app]
    trials:
      - title: Billing is killed at order 45
        claim: consumer-crash/commit-after
        expect: {duplicated.consumer: 0..}
    crash_map:
      with: {consumer.enable.auto.commit: false}
      repeats: any
    starter: |
      def billing(consumer, process):
          while True:
              messages = consumer.consume(20, timeout=0.1)
              if messages:
                  consumer.commit(asynchronous=False)
              for message in messages:
                  process(message)


      lesson.check("commits", consumer_app=billing)
    hints:
      - A commit says "everything that I was handed is done". At which line is that true?
    solution: |
      def billing(consumer, process):
          while True:
              messages = consumer.consume(20, timeout=0.1)
              for message in messages:
                  process(message)
              if messages:
                  consumer.commit(asynchronous=False)


      lesson.check("commits", consumer_app=billing)
    explain: >-
      A commit before the work can lose, and one after it can repeat. The work and the commit are two steps, so a crash can
      always come between them. Choose the repeat, because a repeat can be detected. A loop that never commits loses
      nothing either, but repeats the whole log after each restart.
