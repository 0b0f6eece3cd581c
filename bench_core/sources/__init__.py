"""Plugins' source code: importing it from a file, and finding all that it depends on."""
