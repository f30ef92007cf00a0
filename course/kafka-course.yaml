# kafka-lab's own course. docs/your-own-course.md describes this file.
name: kafka
id: built-in
title: How Kafka loses and duplicates messages

lessons:
  00-start-here:
    title: Start here
    minutes: 5
    covers: Lose a first message, and pick a path
  01-kafka-in-five-messages:
    title: Kafka in five messages
    minutes: 20
    covers: Topics, partitions, offsets and groups
  02-where-messages-get-lost:
    title: Where messages get lost
    minutes: 20
    covers: Three places and three guarantees
  03-sending:
    title: Sending
    minutes: 20
    covers: The buffer, batches, callbacks and timeouts
  04-acks:
    title: Acks
    minutes: 20
    covers: What an acknowledgement promises when a leader dies
  05-retries-and-duplicates:
    title: Retries and duplicates
    minutes: 20
    covers: Lost replies and what they lead to
  06-order:
    title: Order
    minutes: 20
    covers: Partitions, keys and requests in flight
  07-replication:
    title: Replication
    minutes: 20
    covers: The ISR, elections, availability against durability
  08-the-disk:
    title: The disk
    minutes: 10
    covers: The page cache, crashes and power loss
  09-commits:
    title: Commits
    minutes: 45
    covers: What a consumer's crash costs
  10-groups:
    title: Groups
    minutes: 25
    covers: Rebalances, timeouts and parallel work
  11-when-handling-fails:
    title: When handling fails
    minutes: 30
    covers: A message that cannot be processed
  12-retention-and-replay:
    title: Retention and replay
    minutes: 20
    covers: Backlogs, compaction and where reading starts
  13-exactly-once:
    title: Exactly once
    minutes: 25
    covers: Transactions, and where they end
  14-noticing-loss:
    title: Noticing loss
    minutes: 20
    covers: Metrics and alerts, and what they miss
    server: prometheus
  15-rabbitmq:
    title: RabbitMQ
    minutes: 30
    covers: The same three places in another broker
    server: rabbitmq-server
  16-myths:
    title: Myths
    minutes: 45
    covers: Believe it or not, then run it
  17-on-call:
    title: On call
    minutes: 60
    covers: Find the cause of an incident, and fix it
  18-capstone:
    title: Capstone
    minutes: 60
    covers: Repair a purchase service until it survives five faults
  19-interview-drill:
    title: Interview drill
    minutes: 45
    covers: Answer aloud, against a timer
  20-your-own-configuration:
    title: Your own configuration
    minutes: 15
    covers: Try your service's settings under faults
  21-real-clients:
    title: Write a real consumer and producer
    minutes: 90
    covers: Whole programs, marked under faults
  22-spring-kafka:
    title: Spring Kafka
    minutes: 50
    covers: Ack modes, error handlers, dead-letter and retry topics
  23-kafka-streams:
    title: Kafka Streams
    minutes: 30
    covers: State after a crash, and exactly_once_v2
  24-your-own-service:
    title: Your own service
    minutes: 30
    covers: Run your team's service under faults
  workshop-90:
    title: Workshop
    minutes: 90
    covers: Ninety minutes for a room

paths:
  self-study:
    title: Self-study
    advice: The whole course, a lesson or two at a sitting.
    lessons:
      - 00-start-here
      - 01-kafka-in-five-messages
      - 02-where-messages-get-lost
      - 03-sending
      - 04-acks
      - 05-retries-and-duplicates
      - 06-order
      - 07-replication
      - 08-the-disk
      - 09-commits
      - 10-groups
      - 11-when-handling-fails
      - 12-retention-and-replay
      - 13-exactly-once
      - 21-real-clients
      - 22-spring-kafka
      - 23-kafka-streams
      - 14-noticing-loss
      - 15-rabbitmq
      - 16-myths
      - 17-on-call
      - 18-capstone
      - 19-interview-drill
      - 20-your-own-configuration
      - 24-your-own-service
  workshop:
    title: A workshop
    advice: Do the first notebook beforehand, so that the room starts with working laptops.
    lessons:
      - 00-start-here
      - workshop-90
  interview:
    title: The evening before an interview
    advice: The failures that are asked about most, then the drill.
    lessons:
      - 02-where-messages-get-lost
      - 04-acks
      - 05-retries-and-duplicates
      - 07-replication
      - 09-commits
      - 13-exactly-once
      - 19-interview-drill
  first-week:
    title: The first week on a team
    advice: Enough to ship a service and carry its pager.
    lessons:
      - 00-start-here
      - 01-kafka-in-five-messages
      - 02-where-messages-get-lost
      - 03-sending
      - 04-acks
      - 05-retries-and-duplicates
      - 07-replication
      - 09-commits
      - 10-groups
      - 11-when-handling-fails
      - 21-real-clients
      - 14-noticing-loss
      - 17-on-call
      - 18-capstone
      - 20-your-own-configuration
      - 24-your-own-service
