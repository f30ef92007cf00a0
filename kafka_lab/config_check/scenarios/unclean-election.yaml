question: Only a replica that is behind is left. Should it lead?
happens: One broker is away while messages are written, and comes back when the other two have died.
topic: {replication.factor: 3, min.insync.replicas: 2, unclean.leader.election.enable: true}
producer: {acks: all}
app: {consumers: 0}
steps:
  - send: 100
  - wait: replicated
  - cut: {link: cluster, broker: 3}
  - wait: {isr: 2}
  - send: 100
  - wait: answered
  - wait: replicated
  - kill: [broker-1, broker-2]
  - heal: links
  - wait: new-leader
claims:
  - name: harm
    says: An unclean election makes it the leader, and what it missed is gone, even with min ISR 2.
    expect: {acked: 200, lost.broker: 100}
  - name: clean-election
    says: Without unclean election the partition waits for a replica that has everything.
    with: {topic.unclean.leader.election.enable: false}
    expect: {delivered: 200}
