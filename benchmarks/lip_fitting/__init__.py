"""Fit the two parameter files of the lip tracker. The commands are in docs/lips.md."""
