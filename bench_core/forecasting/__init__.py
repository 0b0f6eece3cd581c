"""`bench combine`: from a forecaster's table to a combined forecast.

`reading` makes a panel of the table, `rules` has each rule play it, and `scores` ranks them beside
the `oracles`. The game itself is the setting `forecast`, which suites play too.
"""
