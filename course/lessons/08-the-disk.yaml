predictions:
  power-loss:
    ask: >-
      All three replicas have 200 acknowledged purchases (the customers' orders). Then all three machines lose power. What
      is left?
    claim: power-loss/harm
    choices:
      - text: All of them. A broker acknowledges a message only when it is on the disk.
        was: Every order. A broker acknowledges only what is on its disk.
        expect: {lost: 0, failed: 0}
        reply: Many databases work that way. Kafka acknowledges a message when it is in the page cache.
      - text: All except the last few. Kafka flushes about once a second.
        was: All but the last few. Kafka flushes every second or so.
        expect: {lost.broker: 1..199}
        reply: >-
          By default, Kafka does not flush on a timer. On real machines, the operating system would have written the older
          purchases to the disk, but Kafka does not control when.
      - text: Possibly none. Kafka had not flushed any of them.
        was: Possibly nothing. Kafka had not flushed any of them.
        expect: {delivered: 0, lost.broker: 1..}
    explain: There were three copies of every purchase, but all three were only in memory.

exercises:
  audit-trail:
    goal: Lose no acknowledged message when all brokers lose power, or when the leader's disk fails.
    may_change: [topic.replication.factor, topic.min.insync.replicas, topic.flush.messages]
    trials:
      - title: Every broker loses power, just after the first entry
        scenario:
          name: first-entry
          question: One entry was acknowledged. Is it on a disk?
          producer: {acks: all}
          app: {consumers: 0}
          steps:
            # A batch of several could trigger a larger flush.messages by chance.
            - send: 1
            - wait: replicated
            - cut-power: brokers
            - start: stopped
            - wait: in-sync
      - title: The followers, if there are any, leave the ISR, and then the leader's disk fails
        scenario:
          name: lone-disk
          question: The only in-sync replica loses its disk. Which entries are left?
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
      - With `flush.messages=1000`, up to 999 acknowledged messages are only in memory. Which value makes that zero?
      - >-
        A flush does not help in the second trial, because the disk itself fails. How many brokers must have a message
        before the leader acknowledges it?
    solution: |
      lesson.check("audit-trail", topic={"replication.factor": 3, "min.insync.replicas": 2, "flush.messages": 1})
    explain: >-
      Replication protects against the failure of one machine, and flushing protects against a power failure of all machines.
      You need both here. If `flush.messages` is above 1, an acknowledged entry can still be only in memory. If
      `min.insync.replicas` is 1, it can be on only one disk. `flush.ms` would not be enough: entries wait for the next
      flush, and a broker does no periodic flushes unless you also set `log.flush.scheduler.interval.ms`.
