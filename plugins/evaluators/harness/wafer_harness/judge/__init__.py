"""The process that decides. It runs no user code and holds no input, result or seed."""
