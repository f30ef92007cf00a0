"""Tries a team's own configuration on the real cluster.

`mixtures` splits a paste into texts, and `syntax` turns a text into entries. In `discovery`, the `readers` turn entries
into `parts`: producers, consumers and topics. `coverage` accounts for every line that is left. `configuration` picks
one part of each kind, and `effective` asks the client's profile what it makes of them. Each of the `trials` gets one of
the `plans`, and comes to one of the `findings`, with the smallest of the `fixes` that cures it.

Files hold secrets. So no message here repeats a parser's error, a line, or the value of a key outside the allow-list.
"""
