"""Measured coverage of the intervals. Each module has `iterate_table(sample_count)`.

It yields the lines of a Markdown table, and its parameter's default is the number of simulated
samples for each cell.
"""
