"""What the built-ins' further claims have in common."""

from typing import Any

FURTHER: dict[str, Any] = {"inherited": False}
"""A subclass may change the rule and the `bound`, and must not then be held to these."""
COSTLY: dict[str, Any] = FURTHER | {"largest_game": 50_000, "handles_delay": False}
"""For a claim that takes as long to check as the game takes to play."""
