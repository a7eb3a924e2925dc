"""Where data comes from: files, simulations, examples and the upload store."""
