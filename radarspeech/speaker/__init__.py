"""The speaker model: from the tracks of lips and radar to the synthesizer's controls."""
