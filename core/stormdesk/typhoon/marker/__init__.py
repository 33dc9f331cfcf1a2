"""The published method: a ConvLSTM draws the next heat maps, whose marker gives the move."""
