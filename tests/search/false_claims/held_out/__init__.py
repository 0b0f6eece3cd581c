"""False claims like those of papers, held out from the design and tuning of the search."""
