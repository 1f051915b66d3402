"""Exact formulas that are built without search. `solve` and `circuit` start from them.

methods.py runs every method that suits a table, and is the place to start reading.
"""
