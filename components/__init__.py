"""Blocks, controls, figure helpers and renderers. Nothing here depends on an analysis."""
