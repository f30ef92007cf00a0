"""Tries a team's own configuration on the real cluster.

`syntax` turns a file into entries, and `readers` turn entries into `parts`: producers, consumers and topics.
`configuration` picks one of each, and `effective` asks the client's profile what it makes of them. Each of the `trials`
gets one of the `plans`, and comes to one of the `findings`, with the smallest of the `fixes` that cures it.

Files hold secrets. So no message here repeats a parser's error, a line, or the value of a key outside the allow-list.
"""
