"""The vocal tract: measuring it from sound, and predicting it from lips and radar."""
