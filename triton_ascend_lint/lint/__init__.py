"""Rules, findings, settings and the runner."""
