"""Findings and inferences as text, SARIF and the formats of CI services.

Each format turns plain results into lines, and writes nothing itself. A *fingerprint* is a finding's identity, hashed.

The trap: paths, names and messages come from the checked code, so each format escapes them by its own rules.
"""
