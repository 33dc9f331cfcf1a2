"""A case's scenes, and what a click on one picks."""

import numpy as np
import shapely

from stormdesk.geo import basemap
from stormdesk.review.case import Case, Pane
from stormdesk.scene.look import Theme
from stormdesk.scene.map import CONTOURS, FIELD, map_scene
from stormdesk.scene.parts import Scene
from stormdesk.scene.radar import OUTLINES, PAST, radar_scene
from stormdesk.scene.tracks import CONE, FUTURE

LAYERS = (FUTURE, CONE, FIELD, CONTOURS, OUTLINES, PAST)


def scene_of(case: Case, pane: Pane, theme: Theme) -> Scene:
    """The pane must have data, and so a clock."""
    return map_scene(case, theme) if pane is Pane.MAP else radar_scene(case, theme)


def credit(scene: Scene) -> str:
    return "Data: " + ", ".join(dict.fromkeys(filter(None, [*scene.sources, basemap.CREDIT])))


def picked(scene: Scene, x: float, y: float, reach_km: float) -> str:
    """The id of the outline that holds a place, or of the nearest track within reach."""
    shapes = [
        shapely.Polygon(xy)
        if len(xy) > 3 and (xy[0] == xy[-1]).all()
        else shapely.LineString(np.vstack([xy, xy[-1:]]))
        for xy in scene.targets.values()
    ]
    distances = shapely.distance(shapes, shapely.Point(x, y))
    if not (distances <= reach_km).any():
        return ""
    # A cell can lie within another's outline, so the smaller wins a tie.
    return list(scene.targets)[int(np.lexsort((shapely.area(shapes), distances))[0])]
