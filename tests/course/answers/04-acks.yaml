keep-every-order:
  retries-alone:
    settings: {producer: {acks: 1, retries: unlimited}}
    fails: 1
    says: Lost is 100
  acks-alone:
    settings: {producer: {acks: all, retries: 0}}
    fails: 1
    says: Failed is \d+
  no-acks:
    settings: {producer: {acks: 0, retries: unlimited}}
    fails: 1
    says: Lost is \d+
  both-lines-deleted:
    settings: {producer: {}}
  idempotence:
    settings: {producer: {enable.idempotence: true}}
