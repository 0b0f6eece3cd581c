"""Thirty more false claims of the kinds in `like_papers`."""
