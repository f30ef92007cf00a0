# Your team's words, for lesson.words(...). Kafka's own words are built in.
refund: Money that we pay back to a customer. Each one is a message in the topic `refunds.requested`.
