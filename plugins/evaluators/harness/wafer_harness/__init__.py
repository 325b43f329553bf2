"""Runs, compares and times a described problem. It needs Python 3.10 and PyTorch, and nothing else."""
