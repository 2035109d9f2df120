"""The multi-task LSTM: the delay, type and group of each next event."""
