"""Questions that rules and fronts ask of a finished trace. Nothing here changes one."""
