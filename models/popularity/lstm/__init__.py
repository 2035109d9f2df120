"""The default model: a pretrained LSTM that reads each repository by itself."""
