"""The Dash shell, its one callback, and the state held in the URL."""
