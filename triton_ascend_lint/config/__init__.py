"""Settings: where they are found, what they mean, and how `tal init` writes them.

Each folder takes the nearest config file whole, since configs are never merged. Flags apply over it, and a *pin*, the
release that a project's requirements name, counts only when neither gives a release.

The trap: `repr(Settings)` is part of the cache's key, so a setting must print the same in every process.
"""
