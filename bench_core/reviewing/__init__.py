"""`bench review`: the checks, the search and a suite against the whole field, as one answer."""
