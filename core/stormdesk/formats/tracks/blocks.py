"""Text archives in which a header line is followed by that storm's rows."""

from collections.abc import Callable
from dataclasses import dataclass

from stormdesk.formats.contents import Contents
from stormdesk.formats.file import InputFile
from stormdesk.formats.tracks.fixes import Fix, fix_table, row_problem
from stormdesk.model.basics import Array
from stormdesk.model.track import Track


@dataclass(frozen=True)
class Layout:
    """The parsers raise ValueError or IndexError on a malformed line."""

    is_header: Callable[[str], bool]
    row_count: Callable[[str], int]
    parse_row: Callable[[str], Fix]
    make_track: Callable[[str, Array], Track]


def read_blocks(file: InputFile, layout: Layout) -> Contents:
    blocks: list[list[tuple[int, str]]] = []
    for number, line in enumerate(file.lines, start=1):
        if not line.strip(" ,\t\r\n\x1a"):
            continue
        if layout.is_header(line) or not blocks:
            blocks.append([])
        blocks[-1].append((number, line))

    storms: list[Track] = []
    problems: list[str] = []

    def report(number: int, cause: object) -> None:
        problems.append(row_problem(number, cause))

    for (first, header), *rows in blocks:
        try:
            if not layout.is_header(header):
                raise ValueError("a storm's header line should stand here")
            promised = layout.row_count(header)
        except (ValueError, IndexError) as error:
            report(first, error)
            continue
        fixes: list[Fix] = []
        for index, (number, line) in enumerate(rows):
            try:
                fixes.append(layout.parse_row(line))
            except (ValueError, IndexError) as error:
                report(number, error)
                if index >= promised:  # a damaged header: what follows is another storm
                    break
        if len(rows) < promised:
            report(first, f"the header promises {promised} rows, but {len(rows)} follow")
        try:
            if fixes:
                storms.append(layout.make_track(header, fix_table(fixes)))
        except (ValueError, IndexError) as error:
            report(first, error)
    return Contents(storms=storms, problems=problems)


def season_number(number: str, fixes: Array) -> str:
    """1614 as 201614. A season's first storm may form in the December before it."""
    year = fixes["time"][0].item().year
    return f"{round((year - int(number[:2])) / 100)}{number}"
