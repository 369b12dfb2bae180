"""The language server.

`server` handles each message, on an event loop that never analyses. `open_files` keeps the editor's texts, each as a
`document`; a notebook's cells are joined into one. `checks` runs `buffers` on a second thread, and drops work that an
edit has made useless. `diagnostics`, `insight` and `actions` turn one result into findings, hovers, hints and fixes.

A `live_file` does again only what an edit can change. `layout` keeps the line numbers of untouched statements still,
`surroundings` keeps the host's analysis while edits stay inside kernels, `kept_kernel` keeps a kernel's traces while
the host gives it the same answers, and `kept_reports` keeps what the rules said of it. While the text does not parse,
the nearest text that does is analysed, and `line_map` carries the results over.

The traps: the protocol counts UTF-16 units from 0, and a `Span` counts code points from 1. Only `positions` converts.
Line numbers in kept results are those of `layout`, until `Version.as_written`.
"""
