"""The time of a grid whose file does not give one."""

import re
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from stormdesk.formats.file import InputFile
from stormdesk.formats.options import Unanswered
from stormdesk.model.basics import Time

DIGITS = {"%Y": 4, "%j": 3}


def utc(time: datetime) -> Time:
    """A time with no zone is UTC already."""
    return np.datetime64(time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time, "s")


def supplied_time(file: InputFile) -> Time:
    given = file.options.file_time
    if given is None:
        raise Unanswered("file_time", "it does not give its time")
    if "%" not in given:
        return utc(datetime.fromisoformat(given))
    digits = re.sub("%.", lambda code: rf"\d{{{DIGITS.get(code[0], 2)}}}", re.escape(given))
    try:
        return utc(datetime.strptime(re.findall(digits, Path(file.name).name)[0], given))
    except (IndexError, ValueError):
        raise Unanswered("file_time", f"its name holds no time of the form {given}") from None
