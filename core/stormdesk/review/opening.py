"""Adding files to a case."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from stormdesk.formats.load import Reading, combine, read_archive, read_files
from stormdesk.formats.options import Question, ReadOptions, parse_answer
from stormdesk.formats.stamps import utc
from stormdesk.formats.tracks.archive import archive
from stormdesk.model.basics import Progress
from stormdesk.model.errors import InputError
from stormdesk.review.case import Case
from stormdesk.simulate.demo import demo


@dataclass(frozen=True)
class Request:
    """With no paths and no archive, it asks for the demo, with the archive's storms to browse."""

    paths: Sequence[Path] = ()
    storms: Sequence[str] = ()
    time: datetime | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    archive: bool = False


@dataclass(frozen=True)
class Ask:
    """A question, and the files that raised it. Its answer applies to those alone."""

    question: Question
    request: Request

    def answered(self, text: str) -> Request:
        option = self.question.option
        options = replace(self.request.options, **{option: parse_answer(option, text)})
        return replace(self.request, options=options)


@dataclass(frozen=True)
class Opened:
    """`case` is None if none of the new files could be used."""

    case: Case | None
    readings: Sequence[Reading] = ()
    problems: Sequence[str] = ()
    asks: Sequence[Ask] = ()
    failed: bool = False


def opened(request: Request, earlier: Sequence[Reading], old: Case, progress: Progress) -> Opened:
    new = read_files(request.paths, request.options, progress)
    new += [read_archive()] if request.archive else []
    askers: dict[Question, list[Path]] = {}
    for reading in new:
        for question in reading.contents.questions:
            askers.setdefault(question, []).append(reading.path)
    asks = [Ask(q, Request(paths, options=request.options)) for q, paths in askers.items()]
    added = combine(new) if new else demo()
    added = added if new else replace(added, storms=[*added.storms, *archive()])
    if added.is_empty:
        return Opened(None, problems=added.problems, asks=asks, failed=True)
    readings = list({reading.name: reading for reading in [*earlier, *new]}.values()) if new else []
    data = combine(readings) if new and earlier else added
    case, problems = Case.of(data), list(added.problems)
    case = case.resuming(old, added) if new and earlier else case
    try:
        if request.storms:
            data.find_storms(request.storms)
            case = case.with_storm(Case.of(data, request.storms[0]).storm)
        case = case.visiting(utc(request.time)) if request.time else case
    except InputError as error:  # a slip in a name or a time must not cost the files
        return Opened(case, readings, [str(error), *problems], asks, failed=True)
    return Opened(case, readings, problems, asks)
