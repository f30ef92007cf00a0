audit-trail:
  replicas-alone:
    settings: {topic: {replication.factor: 3, min.insync.replicas: 2}}
    fails: 1
    says: Lost is 1,
  a-flush-every-second-message:
    settings: {topic: {replication.factor: 3, min.insync.replicas: 2, flush.messages: 2}}
    fails: 1
    says: Lost is 1,
  flushes-alone:
    settings: {topic: {replication.factor: 1, flush.messages: 1}}
    fails: 2
    says: Lost is 200
  no-min-isr:
    settings: {topic: {replication.factor: 3, flush.messages: 1}}
    fails: 2
    says: Lost is \d+
  two-copies:
    settings: {topic: {replication.factor: 2, min.insync.replicas: 2, flush.messages: 1}}
