"""Carries tensors from one process to another."""
