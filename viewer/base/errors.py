"""The two ways that a request fails. Every message names the cause and the cure."""


class KinetoscopeError(Exception):
    """A failure that is shown to the user as a message, never as a traceback."""

    exit_status = 1


class InputError(KinetoscopeError, ValueError):
    """The request is wrong, on any machine."""

    exit_status = 2


class MachineError(KinetoscopeError, RuntimeError):
    """The request is sound, but this machine cannot meet it."""


def quoted(value: object) -> str:
    """A user's value as it appears in a message: escaped, and short enough to read."""
    if isinstance(value, int) and value.bit_length() > 128:
        return "a number that large"  # repr() itself refuses integers of thousands of digits
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."
