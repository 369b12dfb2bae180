"""The built-in rules, one a file. They load through the `tal.rules` entry point like any other plugin."""
