"""False claims written without sight of the search, to score it once: a module per setting."""
