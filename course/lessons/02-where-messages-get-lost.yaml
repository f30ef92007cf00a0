predictions:
  fire-and-forget:
    ask: The network drops purchases 100 to 199. The checkout checks every purchase for an error. What happens to them?
    claim: fire-and-forget/harm
    choices:
      - text: The client sends them again once the network is back.
        expect: {lost: 0, failed: 0}
        reply: >-
          To send them again, the client must know that they are missing, and it must still have them. Neither is true.
      - text: They never arrive, and the checkout gets an error for each.
        expect: {failed: 1..}
        reply: >-
          The client reports an error when the broker rejects a message, or when an expected acknowledgement does not
          arrive. With `acks=0`, the client expects no acknowledgement.
      - text: They never arrive, and the checkout is told that they were sent.
        expect: {lost.producer: 1.., failed: 0}
    explain: The client reported success for all 300 purchases, but 100 of them never reached a broker.

exercises:
  never-twice:
    goal: >-
      When the network fails, no message may arrive twice. A message may be missing only if the program gets an error
      for it.
    may_change: [producer.acks, producer.retries]
    trials:
      - title: Messages are dropped on their way to the broker
        claim: fire-and-forget/harm
        with: {producer.acks: default}
        expect: {failed: 0.., delivered: 100..}
      - title: The acknowledgement is dropped on its way back
        claim: lost-ack/harm
        expect: {failed: 0.., delivered: 20..}
    starter: |
      lesson.check("never-twice", producer={"acks": 0, "retries": 2147483647})
    hints:
      - One setting lets the producer detect a problem, and the other lets it send again. Which one do you need here?
      - If the second trial shows duplicates, the client has retried messages that the broker had already stored.
    solution: |
      lesson.check("never-twice", producer={"acks": "all", "retries": 0})
    explain: >-
      This is at-most-once delivery in which the program learns about every possible loss. Look at the second trial: the
      program got errors for messages that did arrive. An error often means that the result is unknown, and not that the
      message is missing. `acks=1` is enough for a network failure, but not for a broker failure, as lesson 04 shows.
