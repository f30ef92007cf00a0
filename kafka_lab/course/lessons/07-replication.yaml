predictions:
  shrunken-isr:
    ask: >-
      Transfers 100 to 199 are sent with `acks=all` while both followers are out of sync. Then the leader dies, and a
      follower takes over. What becomes of them?
    claim: shrunken-isr/harm
    choices:
      - text: The leader cannot acknowledge them alone, so the producer sends them to the next leader.
        expect: {lost: 0, failed: 0}
        reply: It waits for the replicas that are in sync, and there was only itself to wait for.
      - text: The leader refuses them, and the bank gets an error for each.
        expect: {failed: 1..}
        reply: It can be told to refuse. Nobody had told this one.
      - text: They are acknowledged, and turn up when the old leader comes back with them.
        expect: {lost: 0, failed: 0}
        never: truncated
        reply: It comes back as a follower, and drops whatever its new leader does not have.
      - text: They are acknowledged, and are gone for good.
        expect: {lost.broker: 1.., failed: 0}
    explain: All 200 transfers were acknowledged under `acks=all`, and half of them had only ever been on one broker.

exercises:
  safe-and-open:
    goal: >-
      Lose no transfer when a lone leader's disk dies, or when only a follower that is behind still answers. Refuse no
      write while one broker is down.
    may_change: [topic.replication.factor, topic.min.insync.replicas, topic.unclean.leader.election.enable]
    trials:
      - title: The followers drop out, and then the leader's disk dies
        scenario:
          name: lone-disk
          question: The only replica in sync loses its disk. What is left?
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
          question: Does the topic take writes while a broker that holds it is down?
          producer: {acks: all, enable.idempotence: true}
          app: {consumers: 0}
          steps:
            - stop: leader
            - wait: new-leader
            - wait: {isr: 2}
            - send: 100
            - wait: answered-or-blocked
      - title: One follower is behind, and the other two brokers go silent for a while
        scenario:
          name: stale-follower
          question: The only broker that answers lacks some transfers. Does it become the leader?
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
      - Waiting for the old leader is no use once its disk is gone. On how many brokers must a transfer be before it is acknowledged?
      - If writes are refused in the second trial, you have no replica to spare. Count how many are left with one broker down.
      - In the third trial, the only broker that answers lacks a hundred transfers. Which setting lets it become the leader?
    solution: |
      lesson.check(
          "safe-and-open",
          topic={"replication.factor": 3, "min.insync.replicas": 2, "unclean.leader.election.enable": False},
      )
    explain: >-
      Two copies before any promise, and a third replica so that one may be away. That is why three and two are the usual
      numbers. Unclean election stays off: with both replicas that have a transfer away, it would elect the one that does
      not.
