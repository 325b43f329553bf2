"""The processes that run user code: the oracle, and a runner for each timed side."""
