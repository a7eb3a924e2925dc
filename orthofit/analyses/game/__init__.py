"""Beat the fit: the game that the flat and lines analyses share."""
