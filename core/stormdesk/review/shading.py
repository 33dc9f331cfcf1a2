"""The fields that can be shaded on the map."""

from stormdesk.model.fields import Fields

WIND = "10 m wind speed"
WIND_VARIABLES = ("u10", "v10")


def shadings(fields: Fields) -> list[str]:
    has_wind = set(WIND_VARIABLES) <= set(fields.variables)
    return [WIND] * has_wind + fields.variables


def variables_of(shading: str) -> tuple[str, ...]:
    return WIND_VARIABLES if shading == WIND else (shading,)
