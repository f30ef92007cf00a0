"""What a history proves about each message. It knows no process, client library or widget."""
