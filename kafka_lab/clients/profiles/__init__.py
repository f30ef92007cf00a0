"""What the lab knows about each client. Importing a profile does not load its client's library."""
