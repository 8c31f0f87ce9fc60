"""Verdicts one sample at a time, in bounded memory."""
