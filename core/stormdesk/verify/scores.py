"""Scores by method and lead, on the cases that all methods share."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from stormdesk.model.choices import chosen
from stormdesk.model.errors import InputError
from stormdesk.model.track import Run
from stormdesk.verify.errors import by_track, each_point, errors_km

# A cell's id is reused by other runs, so a case also names where its track began.
CASE = ["track", "issue_time", "lead"]


def score(runs: Run | Mapping[str, Run], methods: Sequence[str] = ()) -> pd.DataFrame:
    """A row for each method and lead: cases, mean_km, rmse_km, and how many were trained on.

    `runs` is one run, or several of one scale by name. Where two of them disagree on a
    method's forecast, as two models would, each is scored apart under its run's name.
    Leads are hours for typhoons and minutes for cells.
    """
    named = {"": runs} if isinstance(runs, Run) else runs
    tables = [table.assign(run=name) for name, run in named.items() for table in _errors(run)]
    if not tables:
        raise InputError("there are no forecasts to score")
    errors = pd.concat(tables, ignore_index=True).dropna(subset="error_km")
    if methods:
        errors = errors[errors.method.isin(chosen("method", methods, list(errors.method.unique())))]
    variants = errors.groupby([*CASE, "method"]).error_km.transform("nunique")
    disputed = errors.method.isin(errors.method[variants > 1])
    errors.loc[disputed, "method"] += " (" + errors.run[disputed] + ")"
    errors = errors.drop_duplicates([*CASE, "method"])
    common = errors[errors.groupby(CASE).method.transform("size") == errors.method.nunique()]
    if common.empty:
        raise InputError("no forecast has both an observed outcome and a match in every method")
    scores = (
        common.assign(squared=common.error_km**2)
        .groupby(["method", "lead"], as_index=False)
        .agg(
            cases=("error_km", "size"),
            mean_km=("error_km", "mean"),
            rmse_km=("squared", "mean"),
            trained_on=("trained_on", "sum"),
        )
    )
    return scores.assign(rmse_km=np.sqrt(scores.rmse_km))


def _errors(run: Run) -> list[pd.DataFrame]:
    columns = []
    for track, forecasts in by_track(run):
        points = np.concatenate([forecast.points for forecast in forecasts])
        issued, birth = each_point(forecasts, "issue_time"), track.fixes[0]
        columns.append(
            {
                "track": np.full(issued.size, f"{track.id} {birth['lat']:.2f} {birth['lon']:.2f}"),
                "issue_time": issued,
                "lead": run.scale.lead_number(points["time"] - issued),
                "method": each_point(forecasts, "method"),
                "trained_on": each_point(forecasts, "trained_on"),
                "error_km": errors_km(track, points, run.scale),
            }
        )
    if not columns:
        return []
    return [pd.DataFrame({name: np.concatenate([c[name] for c in columns]) for name in columns[0]})]
