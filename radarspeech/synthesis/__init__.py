"""The cascade-parallel formant synthesizer."""
