predictions:
  lost-ack:
    ask: The leader has stored purchases 20 to 29, but its acknowledgement never arrives. What happens to them?
    claim: lost-ack/harm
    choices:
      - text: Each is charged once. The leader sees that it already has them.
        expect: {duplicated: 0, lost: 0, failed: 0, failed_but_delivered: 0}
        reply: Nothing in this batch identifies it as a retry. The leader treats it as ten new purchases.
      - text: Each is charged once, and the service gets an error for it.
        expect: {duplicated: 0, failed_but_delivered: 1..}
        reply: >-
          The client reports a transient error only when it gives up, and by default it retries for several minutes.
      - text: Each is charged twice, and the service gets no error.
        expect: {duplicated.producer: 1.., failed: 0}
      - text: None is charged. The leader takes back what it could not acknowledge.
        expect: {delivered: ..40, duplicated: 0}
        reply: >-
          The leader does not know that its acknowledgement was lost, and it does not remove a batch for that reason.
    explain: The client sent the batch again, the leader stored it again, and billing charged both copies.

exercises:
  charge-once:
    goal: Make sure that every purchase is charged exactly once, under each of three faults.
    may_change: [producer]
    trials:
      - title: An acknowledgement is lost
        claim: lost-ack/harm
      - title: The brokers reject writes for a few seconds
        claim: retries-run-out/harm
        with: {producer.retries: default}
      - title: Purchases are dropped on their way to the broker
        claim: fire-and-forget/harm
        with: {producer.acks: default}
    starter: |
      lesson.check("charge-once", producer={"acks": "all", "retries": 3, "enable.idempotence": False})
    hints:
      - Turning retries off avoids the duplicates, but then purchases fail. Can you make a retry harmless instead?
      - >-
        Three retries last only about one second. When retries are harmless, you do not need to limit them. Remove
        `retries`, or set it to its default, 2147483647.
    solution: |
      lesson.check("charge-once", producer={"acks": "all", "retries": 2147483647, "enable.idempotence": True})
    explain: >-
      Retries prevent missing purchases, and sequence numbers prevent the retries from creating duplicates. The client
      now retries until `delivery.timeout.ms` expires.
