predictions:
  lost-ack:
    ask: The leader has stored payments 20 to 29, and its answer never arrives. What becomes of them?
    claim: lost-ack/harm
    choices:
      - text: Each is charged once. The leader sees that it already has them.
        expect: {duplicated: 0, lost: 0, failed: 0, failed_but_delivered: 0}
        reply: By what would it know them? To this leader, a retry looks like ten more payments.
      - text: Each is charged once, and the service gets an error for it.
        expect: {duplicated: 0, failed_but_delivered: 1..}
        reply: The client reports an error only when it gives up, and by default it goes on trying for minutes.
      - text: Each is charged twice, and the service gets no error.
        expect: {duplicated.producer: 1.., failed: 0}
      - text: None is charged. The leader takes back what it could not acknowledge.
        expect: {delivered: ..40, duplicated: 0}
        reply: The leader does not know that its answer went missing. Storing a batch does not depend on the answer.
    explain: The client sent the batch again, the leader stored it again, and the consumer charged both copies.

exercises:
  charge-once:
    goal: Have every payment charged exactly once, under each of three faults.
    may_change: [producer]
    trials:
      - title: An acknowledgement is lost
        claim: lost-ack/harm
      - title: The brokers refuse writes for a few seconds
        claim: retries-run-out/harm
        with: {producer.retries: default}
      - title: Payments vanish on their way to the broker
        claim: fire-and-forget/harm
        with: {producer.acks: default}
    starter: |
      lesson.check("charge-once", producer={"acks": "all", "retries": 3, "enable.idempotence": False})
    hints:
      - Fewer retries cure the first trial and make the second worse. Can a retry be made harmless instead?
      - >-
        Three retries are spent in about a second. Once they are harmless, there is no reason to count them: `retries`
        takes `"unlimited"`.
    solution: |
      lesson.check("charge-once", producer={"acks": "all", "retries": "unlimited", "enable.idempotence": True})
    explain: >-
      Retries keep a payment from going missing, and sequence numbers keep the retries from doubling it. With both, the
      one limit left is `delivery.timeout.ms`.
