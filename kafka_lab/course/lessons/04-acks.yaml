predictions:
  leader-dies:
    ask: >-
      The leader has acknowledged orders 100 to 199, and no follower has them yet. It dies, a follower takes over, and
      later the old leader comes back with its disk intact. What becomes of those orders?
    claim: leader-dies/harm
    choices:
      - text: The producer sends them again, to the new leader.
        expect: {lost: 0, failed: 0}
        reply: >-
          It would, if it still had them. A producer keeps a message only until it is acknowledged, and these were.
      - text: They arrive late, when the old leader comes back with them.
        expect: {lost: 0, failed: 0}
        never: truncated
        reply: >-
          It does come back with them. But it comes back as a follower, and a follower's job is to match its leader.
      - text: They never arrive, and the checkout gets an error for each.
        expect: {failed: 1..}
        reply: Each message gets one verdict, and these had already had theirs. Nothing takes an acknowledgement back.
      - text: They never arrive, and nobody gets an error.
        expect: {lost.broker: 1.., failed: 0}
    explain: >-
      Every order was acknowledged, and a third of them never reached the warehouse. The new leader never had them, the
      producer had let go of them, and the old leader deleted them when it came back.

exercises:
  keep-every-order:
    goal: Get every order to the consumer, whether the leader dies or is only cut off. A repeat is allowed.
    may_change: [producer]
    trials:
      - title: The leader dies ahead of its followers
        claim: leader-dies/harm
        with: {producer.acks: default}
        expect: {duplicated: 0..}
      - title: The leader is cut off from the cluster, and goes on answering
        claim: zombie-leader/harm
        with: {producer.acks: default}
        expect: {duplicated: 0..}
    starter: |
      lesson.check("keep-every-order", producer={"acks": 1, "retries": 0})
    hints:
      - At the moment when the leader dies, who else has a copy of order 150? Make sure that somebody does.
      - >-
        If orders now count as *failed* rather than *lost*, you are halfway. The producer still has them, and knows
        that they are in doubt. What is it allowed to do about that?
    solution: |
      lesson.check("keep-every-order", producer={"acks": "all", "retries": "unlimited"})
    explain: >-
      It takes both. `acks=all` makes the producer keep each order until the followers have it too, and retries let it
      hand what it kept to the next leader. Both are the default in current clients, so the best fix is often to delete
      two lines.
