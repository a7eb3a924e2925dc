"""The column schema: each column's role, unit, axis, error form and no-data codes."""
