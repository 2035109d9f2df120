"""The default model: one LSTM shared by all repositories."""
