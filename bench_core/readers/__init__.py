"""Users' files, as they really save them. Where a file is ambiguous, nothing is guessed.

A table is read in three steps, which `opening` joins:

1. `delimited` or `workbooks` makes a grid of `cells`.
2. `header` and `body` find the table in the grid, and leave out titles, totals and remarks.
3. A `table` reads its columns on demand as `numbers`, `labels` or `dates`, less its `index`.

`frames` and `arff_files` read formats whose columns have types, and `folders` stacks many files.
 `libsvm` and `graphs` read formats of their own.
"""
