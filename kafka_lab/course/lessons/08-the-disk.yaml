predictions:
  power-loss:
    ask: All three replicas have 200 acknowledged orders. Then all three machines lose power. What is left?
    claim: power-loss/harm
    choices:
      - text: Every order. A broker acknowledges only what is on its disk.
        expect: {lost: 0, failed: 0}
        reply: Many databases work that way. Kafka acknowledges once the operating system has taken the write.
      - text: All but the last few. Kafka flushes every second or so.
        expect: {lost.broker: 1..199}
        reply: >-
          Kafka has no such timer unless you set one. On real machines the operating system would have saved the older
          orders, at a time of its own choosing.
      - text: Possibly nothing. Kafka had not flushed any of them.
        expect: {delivered: 0, lost.broker: 1..}
    explain: There were three copies of every order, and all three were in memory.

exercises:
  audit-trail:
    goal: Lose no acknowledged message when all brokers lose power, and none when the leader's disk dies.
    may_change: [topic.replication.factor, topic.min.insync.replicas, topic.flush.messages]
    trials:
      - title: Every broker loses power, just after the first entry
        scenario:
          name: first-entry
          question: One entry was acknowledged. Is it on a disk?
          producer: {acks: all}
          app: {consumers: 0}
          steps:
            # A batch of several could set off a larger flush.messages by chance.
            - send: 1
            - wait: replicated
            - cut-power: brokers
            - start: stopped
            - wait: in-sync
      - title: Any followers drop out, and then the leader's disk dies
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
    starter: |
      lesson.check("audit-trail", topic={"replication.factor": 1, "flush.messages": 1000})
    hints:
      - How many acknowledged messages can be waiting for the next flush? How many may be?
      - A flush puts the message on the very disk that dies in the second trial. How many brokers must have it before it is acknowledged?
    solution: |
      lesson.check("audit-trail", topic={"replication.factor": 3, "min.insync.replicas": 2, "flush.messages": 1})
    explain: >-
      Copies guard against a failure of one machine, and flushes against a power cut that hits them all. Neither does
      the other's job. With any `flush.messages` above 1, an acknowledged entry can be waiting for the next flush. With
      a min ISR of 1, it can be on one disk only.
