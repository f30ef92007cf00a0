predictions:
  shrunken-isr:
    ask: >-
      Transfers 100 to 199 are sent with `acks=all` while both followers are out of sync. Then the leader is killed, and
      a follower becomes the leader. What happens to these transfers?
    claim: shrunken-isr/harm
    choices:
      - text: The leader cannot acknowledge them alone, so the producer sends them to the next leader.
        expect: {lost: 0, failed: 0}
        reply: The leader waits only for the in-sync replicas, and it was the only one.
      - text: The leader refuses them, and the bank gets an error for each.
        expect: {failed: 1..}
        reply: A topic setting can make the leader refuse them, but this topic has the default value.
      - text: They are acknowledged, and become readable when the old leader comes back.
        was: They are acknowledged, and turn up when the old leader comes back with them.
        expect: {lost: 0, failed: 0}
        never: truncated
        reply: The old leader comes back as a follower, and deletes the records that the new leader does not have.
      - text: They are acknowledged, and then they are permanently lost.
        was: They are acknowledged, and are gone for good.
        expect: {lost.broker: 1.., failed: 0}
    explain: All 200 transfers were acknowledged under `acks=all`, but half of them were stored on only one broker.

exercises:
  safe-and-open:
    goal: >-
      Lose no transfer when the disk of the only in-sync replica fails, or when the only available broker is a follower
      that is behind. Keep accepting writes while one broker is down.
    may_change: [topic.replication.factor, topic.min.insync.replicas, topic.unclean.leader.election.enable]
    trials:
      - title: The followers leave the ISR, and then the leader's disk fails
        scenario:
          name: lone-disk
          question: The only in-sync replica loses its disk. Which transfers are left?
          producer: {acks: all, enable.idempotence: true}
          app: {consumers: 0}
          steps:
            - send: 100
            - wait: replicated
            - cut: {link: cluster, broker: followers}
            - wait: {isr: 1}
            - send: 100
            - wait: answered-or-blocked
            - lose-disk: broker-1
            - heal: links
            - wait: new-leader
      - title: One broker is down for an upgrade
        never: [writes-refused, no-leader]
        scenario:
          name: upgrade
          question: Does the topic accept writes while one of its brokers is down?
          producer: {acks: all, enable.idempotence: true}
          app: {consumers: 0}
          steps:
            - stop: leader
            - wait: new-leader
            - wait: {isr: 2}
            - send: 100
            - wait: answered-or-blocked
      - title: One follower is behind, and the other two brokers stop responding for a while
        scenario:
          name: stale-follower
          question: The only broker that responds is missing some transfers. Does it become the leader?
          producer: {acks: all, enable.idempotence: true}
          app: {consumers: 0}
          steps:
            - send: 100
            - wait: replicated
            - freeze: broker-3
            - wait: {isr: 2}
            - send: 100
            - wait: answered-or-blocked
            - freeze: [broker-1, broker-2]
            - start: broker-3
            - wait: new-leader
            - heal: all
            - wait: in-sync
    starter: |
      lesson.check(
          "safe-and-open",
          topic={"replication.factor": 2, "min.insync.replicas": 1, "unclean.leader.election.enable": True},
      )
    hints:
      - >-
        Waiting for the old leader does not help when its disk has failed. How many brokers must have a transfer before the
        leader acknowledges it?
      - >-
        If the leader refuses writes in the second trial, count the replicas that are left when one broker is down. Compare
        that number with `min.insync.replicas`.
      - In the third trial, the only broker that responds is missing 100 transfers. Which setting lets it become the leader?
    solution: |
      lesson.check(
          "safe-and-open",
          topic={"replication.factor": 3, "min.insync.replicas": 2, "unclean.leader.election.enable": False},
      )
    explain: >-
      With `min.insync.replicas=2`, every acknowledged transfer is on at least two brokers. The third replica lets writes
      continue while one broker is down. That is why these are the usual values. Unclean elections must stay off: if both
      replicas that have a transfer are unavailable, the controller would otherwise elect the replica that does not have it.
