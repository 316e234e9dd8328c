"""LSSVMs, their mixture, and projections. Nothing here knows of speech."""
