"""What every analysis shares: its protocol, settings, cache, sample and row export."""
