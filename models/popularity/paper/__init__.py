"""The cross-repository LSTM as it was published."""
