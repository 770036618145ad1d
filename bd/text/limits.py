"""Bounds on input, set far above real use so that a runaway file is refused quickly."""

FIELD_BYTES = 16 * 1024 * 1024
FILE_BYTES = 1024 * 1024 * 1024
LINE_BYTES = 64 * 1024 * 1024
TEXT_FILE_BYTES = 64 * 1024 * 1024
TITLE_CHARACTERS = 500
NESTING = 100
YAML_BYTES = 8 * 1024 * 1024
YAML_NODES = 1_000_000
