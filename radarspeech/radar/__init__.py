"""From the radar's baseband to the vibration of the throat, and from that to F0."""
