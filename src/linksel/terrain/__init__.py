"""The ground under a hop, and how far its line of sight clears it."""

from linksel.terrain.clearance import K_FACTOR, LOW_K_FACTOR, LOW_K_SHARE, Clearance, Sight
from linksel.terrain.elevation import NO_CLUTTER, Elevation, TerrainLike
from linksel.terrain.ends import End, ends_of, is_underground
from linksel.terrain.many_hops import clearance_columns, survey_table
from linksel.terrain.one_hop import Survey
from linksel.terrain.profile import Profile, ProfileLike, read_profile
from linksel.terrain.survey import over_profile, over_terrain, without_terrain

__all__ = ["Clearance", "End", "Profile", "read_profile"]
