"""The stated limits on input. Past one of them a file or kernel gets TAL001."""

MAX_FILE_BYTES = 4 * 1024 * 1024
MAX_BRACKET_DEPTH = 200
MAX_KERNEL_STEPS = 200_000
MAX_PROJECT_FILES = 50_000
MAX_BASELINE_BYTES = 64 * 1024 * 1024
