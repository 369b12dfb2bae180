"""Questions that rules and fronts ask of a finished trace or a launch signature. Nothing here changes one.

Most come in one of two kinds. A *proof* holds for every size, and silences a finding. An *example* pins the unknown
sizes at values that the launch allows, and is the evidence for one. That a proof fails is no example.

The trap: a rule asks once for each candidate, so a query that walks the trace makes a long kernel quadratic. Answer for
the whole trace at once, keep that with `remembered`, and `spend` from the budget in any loop that can grow.
"""
