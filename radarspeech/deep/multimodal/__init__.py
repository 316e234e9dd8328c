"""The multimodal paper: sensors to log-mel spectrogram in two stages, and its evaluation on RVTALL."""
