"""Tries a team's own configuration on the real cluster.

`syntax` turns a file into entries, `readers` turn entries into producers, consumers and topics, `reading` picks one of
each, `effective` works out what the client makes of it, `trying` plays the `trials`, and `fixes` finds the cure.

Files hold secrets. So no message here repeats a parser's error, a line, or the value of a key outside the allow-list.
"""
