"""What the keys of each form mean: from entries to producers, consumers, topics and brokers."""
