"""Decides whether an output is right, and says how a wrong one is wrong."""
