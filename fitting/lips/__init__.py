"""Fit the weights that the lip tracker ships. The commands are in docs/lips.md."""
