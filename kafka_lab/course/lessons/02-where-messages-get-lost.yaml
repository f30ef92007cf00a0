predictions:
  fire-and-forget:
    ask: The network swallows orders 100 to 199. The checkout checks every order for an error. What becomes of them?
    claim: fire-and-forget/harm
    choices:
      - text: The client sends them again once the network is back.
        expect: {lost: 0, failed: 0}
        reply: It would have to know that they are missing, and it would have to have kept them.
      - text: They never arrive, and the checkout gets an error for each.
        expect: {failed: 1..}
        reply: An error comes from an answer, or from waiting for one in vain. This client was waiting for nothing.
      - text: They never arrive, and the checkout is told that they were sent.
        expect: {lost.producer: 1.., failed: 0}
    explain: The client reported success for all 300 orders. No broker ever saw a third of them.

exercises:
  never-twice:
    goal: >-
      When the network fails, no message may arrive twice, and none may go missing without the program being told. A
      message may fail.
    may_change: [producer.acks, producer.retries]
    trials:
      - title: Messages vanish on their way to the broker
        claim: fire-and-forget/harm
        with: {producer.acks: default}
        expect: {failed: 0.., delivered: 100..}
      - title: The broker's answer vanishes on its way back
        claim: lost-ack/harm
        expect: {failed: 0.., delivered: 20..}
    starter: |
      lesson.check("never-twice", producer={"acks": 0, "retries": "unlimited"})
    hints:
      - One of the two settings lets the producer notice, and the other lets it repair. Which of those do you want here?
      - If the second trial shows duplicates, the client has sent again what the broker already had.
    solution: |
      lesson.check("never-twice", producer={"acks": "all", "retries": 0})
    explain: >-
      This is at most once, with open eyes. Look at the second trial: the program was told of errors for messages that
      did arrive. An error often means "I do not know", and not "it was not stored". `acks=1` is enough for a failing
      network, but not for a dying broker, as lesson 04 shows.
