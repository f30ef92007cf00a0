charge-once:
  more-retries:
    settings: {producer: {acks: all, retries: unlimited, enable.idempotence: false}}
    fails: 1
    says: Duplicated is 10
  no-retries:
    settings: {producer: {acks: all, retries: 0}}
    fails: 2
    says: Failed is 1,
  idempotence-with-three-retries:
    settings: {producer: {acks: all, retries: 3, enable.idempotence: true}}
    fails: 2
    says: Failed is \d+
  no-ack-to-lose:
    settings: {producer: {acks: 0}}
    fails: 3
    says: Lost is 100
  the-leader-s-ack-and-no-retries:
    settings: {producer: {acks: 1, retries: 0}}
    fails: 3
    says: Failed is \d+
  idempotence-and-the-defaults:
    settings: {producer: {enable.idempotence: true}}
