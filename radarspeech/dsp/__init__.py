"""Signal processing that knows nothing of speech."""
