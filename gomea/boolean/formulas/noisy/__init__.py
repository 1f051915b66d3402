"""Small formulas that are right on most rows, for data with noise."""
