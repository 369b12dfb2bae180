"""Integers, conditions and proofs, shared by host and kernel analysis.

An `Expr` is a polynomial over *atoms* (a size, a lane, a program id, a quotient), and a `Cond` compares one with zero.
Both have a normal form, so equal meanings compare equal. `arithmetic` is the one constant evaluator. `Facts` are the
conditions that hold at a point; they give each expression a range, by the one interval arithmetic in `ranges`. `proofs`
go further by replacing one atom at a time with a bound on it. Every answer may be "not known", and none may be wrong.

The traps: some things are assumed and not proved. An extent is at least 1, and a divisor which may be positive is. A
stride, a remainder and an argument that bounds an index are not negative. Ranges round a negative quotient down, as the
host does. And the normal form is ordered by hash, so it differs between processes.
"""
