"""The false claims that a search may be tuned on, with a module for each setting."""
