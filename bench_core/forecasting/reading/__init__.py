"""Tables of forecasts as libraries and hubs write them: several series, cutoffs, long rows, levels.

`steps` joins the others. `shapes` makes unusual tables usual, `keys` and `calendar` say what each
column is for, `timing` orders the rows, `repeats` refuses two for one forecast, and `columns` and
`outcomes` read the numbers. They make a `panel`, which `ends`, `sharing` and `doubts` then test
against its own data.
"""
