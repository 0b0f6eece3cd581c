"""The search for a game on which a learner breaks its bound.

A setting describes families of games, each a table of numbers in [0, 1] (`families`). Short
`programs` write such tables, some by `sparring` with a copy of the learner, and `moves` change
their cells. `climbing` shares the budget among sizes, and the `judge` plays each table as a suite
would. A fault is confirmed on fresh seeds if it is a matter of chance (`confirming`), made small
(`shrinking`), and saved with the suite that replays it (`witness`).
"""
