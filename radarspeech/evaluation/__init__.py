"""Scoring models on takes that have a microphone."""
