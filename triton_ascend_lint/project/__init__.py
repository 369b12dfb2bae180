"""Files, imports, and who uses whom.

A *project* is the folder whose files may launch each other's kernels. `index` reads the imports of every file by a text
search, so that finding the users of a name parses nothing; a false match only costs a parse later. Analysis puts its
questions through `Project.answer`, and the cache puts the same ones again to see whether a result still holds.

The trap: whatever analysis reads of another file in any other way is invisible to the cache.
"""
