predictions:
  leader-dies:
    ask: >-
      The leader has acknowledged purchases 100 to 199, and no follower has them yet. The leader dies, and a follower
      takes over. Later the old leader restarts, and its disk is undamaged. What happens to those purchases?
    claim: leader-dies/harm
    choices:
      - text: The producer sends them again, to the new leader.
        expect: {lost: 0, failed: 0}
        reply: The producer does not have them any more. It keeps a message only until the message is acknowledged.
      - text: They arrive late, when the old leader comes back with them.
        expect: {lost: 0, failed: 0}
        never: truncated
        reply: >-
          The old leader still has them when it restarts. But it is now a follower, so it makes its log match the new
          leader's log.
      - text: They never arrive, and the checkout gets an error for each.
        expect: {failed: 1..}
        reply: >-
          Each message gets only one delivery report, and these reports had already shown success. Kafka cannot cancel
          an acknowledgement.
      - text: They never arrive, and nobody gets an error.
        expect: {lost.broker: 1.., failed: 0}
    explain: >-
      All 300 purchases were acknowledged, but 100 never reached the warehouse. The new leader never had them, the
      producer had removed them from its memory, and the old leader deleted them when it restarted.

exercises:
  keep-every-order:
    goal: >-
      Get every purchase to the consumer, both when the leader dies and when it is disconnected. Duplicates are allowed.
    may_change: [producer]
    trials:
      - title: The leader dies while its followers are behind
        claim: leader-dies/harm
        with: {producer.acks: default}
        expect: {duplicated: 0..}
      - title: The leader is disconnected from the cluster, but still responds to the producer
        claim: zombie-leader/harm
        with: {producer.acks: default}
        expect: {duplicated: 0..}
    starter: |
      lesson.check("keep-every-order", producer={"acks": 1, "retries": 0})
    hints:
      - When the leader dies, who else has a copy of purchase 150? Which setting makes the producer keep its copy?
      - >-
        If purchases now count as *failed* instead of *lost*, you have fixed the first half. The producer knows that
        they were not acknowledged. Which setting allows it to send them again?
    solution: |
      lesson.check("keep-every-order", producer={"acks": "all", "retries": 2147483647})
    explain: >-
      You need both settings. `acks=all` makes the producer keep each purchase until the followers have it, and retries
      let it send the purchase to the new leader. Both values in the solution are the defaults of current clients, so
      you can also just delete the two settings.
