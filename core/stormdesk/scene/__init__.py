"""What to draw, projected and styled, for the panes and the figures alike."""
