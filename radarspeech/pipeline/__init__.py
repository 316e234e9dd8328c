"""Whole jobs made of stages: lining clocks up, training, recovery, and running many takes."""
