"""The false claims on which a search is scored, and never tuned: a module for each setting."""
