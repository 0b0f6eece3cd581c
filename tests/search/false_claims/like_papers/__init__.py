"""Four sets of false claims like those of papers, on which the search was tuned."""
