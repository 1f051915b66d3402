"""Exact formulas for a table whose rows or patterns are listed."""
