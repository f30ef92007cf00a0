"""The functions and classes that `import kafka_lab` offers."""
