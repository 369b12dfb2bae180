"""Which accesses can run past the end of their buffer.

A *reach* is one way in which an unmasked address varies from lane to lane, and its *pivot* is the atom that varies. It
is an *overrun* when the kernel itself bounds the same index elsewhere (a *witness*), or when a loop's last step is
partial, and no proof shows that the sizes divide.

The trap: a launch may give two block sizes one value, which makes their lanes equal as expressions (`lane_origins`).
"""
