"""What can be wrong with a user's files or choices."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(Exception):
    """A fault that the user can mend. Its message is shown as it is, with no traceback."""


@contextmanager
def blaming(name: object) -> Iterator[None]:
    """Turn whatever goes wrong while decoding a file into a message that names it.

    Decoders raise anything from KeyError to struct.error on damaged bytes, so all are caught.
    """
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    except Exception as error:
        if isinstance(error, OSError) and error.filename:
            raise InputError(f"{name}: {error.strerror}") from error
        cause = f"{type(error).__name__}: {error}".splitlines()[0]
        raise InputError(f"{name}: damaged or incomplete ({cause})") from error
