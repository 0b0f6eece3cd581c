"""The false claims that the search was tuned on, in sets that were written apart."""
