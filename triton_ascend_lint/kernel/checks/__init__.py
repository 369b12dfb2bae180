"""What the compiler checks of each operation. The descriptions in `ops/` say which checks apply.

A check gives a `Rejection`, or None. It runs once the trace is complete, and for every operation, so it first looks
for a *suspect* cheaply, and only then asks `sureness` whether that rests on a guess. `queries/rejections` runs them,
and keeps one answer for each slip. Where releases differ, a rejection names a word, which those that refuse it list in
`Release.refuses`.
"""
