"""The sphere, map projections and the basemap."""
