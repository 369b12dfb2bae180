"""The rule API and registry, findings, directives and the baseline.

A rule yields *reports*, one for each trace in which it sees a fault. `collect` places each in the checked file, merges
those with one place and one fault id into a *finding*, and grades it by the chips and releases in which it holds. A
*directive* is a `# tal:` comment. A finding's *identity*, for baselines and CI, is its file, code, kernel and
expression.

The traps: identity is a stored format, so it must never depend on wording. And `findings` is imported by a wholly
cached run, so it must stay light.
"""
