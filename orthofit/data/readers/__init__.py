"""File readers, one module for each format. `dispatch.read_file` is the entry point."""
