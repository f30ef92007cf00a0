# Progress is stored under the name and the id, so keep both once people have begun.
name: $name
id: $id
title: $title

# Each is lessons/NAME.ipynb, with its data file lessons/NAME.yaml.
lessons:
  lost-refunds:
    title: The refunds that were never paid
    minutes: 25
    covers: What a crash costs a consumer that commits too early

# A path lists lessons in order: yours, and any of the built-in ones.
paths:
  onboarding:
    title: Your first week
    advice: Two lessons on Kafka, and then an incident of our own.
    lessons:
      - 00-start-here
      - 09-commits
      - lost-refunds
