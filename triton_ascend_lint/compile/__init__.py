"""`tal compile`: lift a kernel out of its file, and drive the real compiler.

`planning` runs with the analysis, and is cached as findings are. It makes a *plan* for each kernel: a *case* for each
launch and autotune config, each with a few *attempts* that differ in their guesses (`specialising`, `guessing`), and
the kernel's text with its helpers and globals (`lifting`). `session` takes each case to the `compiler`, whose processes
run `worker.py` in the compiler's own Python. `ir` reads what that printed.

The traps: `worker.py` can import nothing of tal, so all that it gets is JSON. It runs no statement of the user's files,
but the compiler does evaluate a kernel's body, so no other command may start it.
"""
