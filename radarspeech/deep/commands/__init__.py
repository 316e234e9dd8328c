"""Which of a few commands was said, from a speech signal and motion (MMI-CNNRNN)."""
