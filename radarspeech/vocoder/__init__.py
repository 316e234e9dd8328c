"""The cascade-parallel formant synthesizer, and the analysis that is its inverse."""
