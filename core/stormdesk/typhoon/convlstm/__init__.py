"""The default method: steering flow and a ConvLSTM correct CLIPER."""
