"""Exact formulas for tables that have too many patterns to list, and are known by their cubes."""
