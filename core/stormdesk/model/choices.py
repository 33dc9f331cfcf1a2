"""Names that a user picks from a list."""

from collections.abc import Collection, Sequence

from stormdesk.model.errors import InputError


def chosen(kind: str, names: Sequence[str], known: Collection[str]) -> list[str]:
    """The names in lower case, each once. One that is not known is an error."""
    lowered = list(dict.fromkeys(name.strip().lower() for name in names))
    for name in lowered:
        if name not in known:
            raise InputError(f"no {kind} is called {name!r}; choose from {', '.join(known)}")
    return lowered
