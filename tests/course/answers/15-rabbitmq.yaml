end-to-end:
  a-quorum-queue-without-confirms:
    settings: {producer: {mandatory: true, persistent: true}, queue: {type: quorum, durable: true}}
    fails: 1
    says: Lost is 100
  confirms-without-mandatory:
    settings: {producer: {confirm: confirms, persistent: true}, queue: {durable: true}}
    fails: 2
    says: Lost is 10,
  persistent-in-a-queue-that-is-not-durable:
    settings: {producer: {confirm: confirms, mandatory: true, persistent: true}}
    fails: 3
    says: Lost is 100
  durable-without-persistent:
    settings: {producer: {confirm: confirms, mandatory: true}, queue: {durable: true}}
    fails: 3
    says: Lost is 100
  a-small-prefetch-for-manual-acks:
    settings:
      producer: {confirm: confirms, mandatory: true, persistent: true}
      queue: {durable: true}
      consumer: {auto_ack: true, prefetch: 1}
    fails: 4
    says: Lost is 55
  transactions-and-a-classic-queue:
    settings: {producer: {confirm: transactions, mandatory: true, persistent: true}, queue: {durable: true}}
