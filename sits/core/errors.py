"""The one error that users are meant to see."""


class InputError(ValueError):
    """Something the user can fix. The message names the file, the line, the cause and the remedy.

    Commands print it without a traceback.
    """
