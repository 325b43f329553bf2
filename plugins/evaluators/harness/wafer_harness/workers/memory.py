"""Recognises errors that come from a lack of room, whichever library reports them."""

_OUT_OF_MEMORY = (
    "out of memory",
    "OutOfMemoryError",
    "MemoryError",
    "ALLOC_FAILED",
    "allocate memory",
    "No space left",
)


def is_out_of_memory(error: BaseException) -> bool:
    text = f"{type(error).__name__}: {error}"
    return any(sign in text for sign in _OUT_OF_MEMORY)


def is_device_taken(error: BaseException) -> bool:
    """Whether the GPU allows one context, and another process has it."""
    return "busy or unavailable" in str(error)
