"""Integers, conditions and proofs, shared by host and kernel analysis.

An `Expr` is a polynomial over *atoms* (a size, a lane, a program id, a quotient), and a `Cond` compares one with zero.
Both have a normal form, so equal meanings compare equal. `arithmetic` is the one constant evaluator. `Facts` are the
conditions that hold at a point; they give each expression a range, by the one interval arithmetic in `ranges`. `proofs`
go further by replacing one atom at a time with a bound on it. Every answer may be "not known", and none may be wrong.

The traps: three things are assumed and not proved, namely that an extent is at least 1, that a divisor which may be
positive is, and that a stride is not negative. And the normal form is ordered by hash, so it differs between processes.
"""
