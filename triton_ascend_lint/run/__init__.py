"""From paths to findings: the runner, its workers and its cache.

`runner` finds the files and reuses what the cache still vouches for. `checking` takes one file from scratch through
`analyse` and `judging`, so that its findings never depend on what was checked before it.

The trap: a run that is wholly cached must import neither the rules nor the analysis, which take longer to load than it
takes to run.
"""
