"""Time zones as tables name them."""

import re
from datetime import timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo

ZONE_HOURS = {
    **{"Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "ICT": 7, "WIB": 7},
    **{"HKT": 8, "PHT": 8, "PHST": 8, "SGT": 8, "BJT": 8, "AWST": 8, "JST": 9, "KST": 9},
    **{"ACST": 9.5, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
    **{"EDT": -4, "EST": -5, "CDT": -5, "MDT": -6, "PDT": -7, "HST": -10},
}
# CST is Chicago's and China's, PST California's and the Philippines', and so on.
UNCLEAR_ZONES = ("AST", "BST", "CST", "IST", "MST", "PST", "LT", "LST", "LOCAL")
NAME = rf"(?<![A-Z])(?:{'|'.join([*ZONE_HOURS, *UNCLEAR_ZONES])})(?![A-Z])"
OFFSET = r"[-+] ?\d\d?(?::?\d\d)?(?!\d)"
REGION = r"(?:Africa|America|Asia|Atlantic|Australia|Europe|Indian|Pacific)/\w+"
ZONE_AT_END = re.compile(rf"\s*\(?((?:UTC|GMT) ?{OFFSET}|{REGION}|{NAME})\)?$", re.IGNORECASE)
# What a time's heading may say without naming a zone.
PLAIN_WORDS = re.compile(
    r"(?i)(date|time|stamp|hours?|hrs?|day|iso|valid|obs|observation|observed|fix|synoptic|dtg|tm"
    r"|and|of|in|unix|epoch|seconds|format|text|am|pm|[ymdhst]+)+"
)


def zone_in_heading(heading: str) -> str:
    """The zone that it names. A word that it adds to "time" may be one, so that counts too."""
    if named := _named(heading, rf"(?:UTC|GMT|(?<=[(\[])) ?{OFFSET}"):
        return named
    return " ".join(w for w in re.findall(r"[^\W\d_]+", heading) if not PLAIN_WORDS.fullmatch(w))


def zone_in_title(line: str) -> str:
    if not re.search("(?i)time", line):
        return ""
    spelt_out = re.search(
        r"(?i)(?:times? (?:are|is|in|zone:?))(?: in)? +([a-z][\w ]*?) time\b", line
    )
    return _named(line, rf"(?:UTC|GMT) ?{OFFSET}") or (spelt_out[1] if spelt_out else "")


def _named(text: str, offset: str) -> str:
    """An offset or a region outranks the word "local" beside it."""
    found = (re.search(form, text, re.IGNORECASE) for form in (offset, REGION, NAME))
    return next((match[0] for match in found if match), "")


@cache
def zone_called(text: str) -> tzinfo | None:
    """None if the text names no one zone."""
    name = text.strip().upper()
    if name in ZONE_HOURS:
        return timezone(timedelta(hours=ZONE_HOURS[name]))
    if offset := re.fullmatch(r"(?:UTC|GMT)? ?([-+]?) ?(\d\d?(?:\.\d+)?):?(\d\d)?", name):
        size = timedelta(hours=float(offset[2]), minutes=int(offset[3] or 0))
        return (
            timezone(-size if offset[1] == "-" else size) if size <= timedelta(hours=14) else None
        )
    try:
        return ZoneInfo(text.strip()) if "/" in text else None
    except (KeyError, ValueError, OSError):
        return None
