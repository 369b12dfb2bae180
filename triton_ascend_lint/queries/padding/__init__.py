"""Where padded lanes go, and which accesses lack a mask."""
