"""False claims like those of papers, written after the search was tuned on `like_papers`."""
