"""Lessons are data: each is a TOML file, and `docs/lessons.md` gives the format."""
