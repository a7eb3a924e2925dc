"""The upload store."""
