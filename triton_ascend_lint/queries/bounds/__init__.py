"""Which accesses leave their buffer, and which elements no store reaches.

`overruns` reasons about a missing mask. A *reach* is one way in which an unmasked address varies from lane to lane,
and its *pivot* is the atom that varies. It is an *overrun* when the kernel itself bounds the same index elsewhere, or
when a loop's last step is partial, and no proof shows that the sizes divide. `tails` weighs that evidence.

`escapes`, `markers` and `coverage` compute instead. An *example* gives each unknown size and flag a value, and a
*point* is one lane of one iteration of one program in it. A point that goes wrong is the finding's *witness*. An
*envelope* bounds all the points of an example at once, which spares most searches.

The trap: a launch may give two block sizes one value, which makes their lanes equal as expressions (`lane_origins`).
"""
