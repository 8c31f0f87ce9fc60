"""Listening to a live graph, and saying what is wrong with it."""
