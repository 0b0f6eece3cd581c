"""The search for a game on which a learner breaks its bound.

`docs/architecture.md` follows it step by step, and explains its words.
"""
