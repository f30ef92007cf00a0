never-twice:
  no-acks-no-retries:
    settings: {producer: {acks: 0, retries: 0}}
    fails: 1
    says: Lost is 100
  acks-alone:
    settings: {producer: {acks: all, retries: unlimited}}
    fails: 2
    says: Duplicated is 10
  one-retry:
    settings: {producer: {acks: 1, retries: 1}}
    fails: 2
    says: Duplicated is 10
  the-leader-s-ack:
    settings: {producer: {acks: 1, retries: 0}}
  acks-left-at-its-default:
    settings: {producer: {retries: 0}}
