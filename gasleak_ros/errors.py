"""The one error that users are meant to read."""


class InputError(ValueError):
    """Input or options that cannot be used. The message names the cause."""
