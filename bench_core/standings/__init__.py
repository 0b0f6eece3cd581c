"""From stored results to who is ahead: pairs, duels, places and comparisons. It has no words."""
