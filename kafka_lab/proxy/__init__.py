"""The proxy that every connection passes through, and the faults on its links."""
