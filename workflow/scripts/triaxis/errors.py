"""The one exception that users are meant to read."""


class InputError(Exception):
    """A file or setting that Triaxis cannot use. The message names the cause and the remedy."""
