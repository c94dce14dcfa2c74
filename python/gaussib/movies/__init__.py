"""Movies as series: `read` gives grey frames, and `patches` pools their positions as trials."""

from gaussib.movies._patches import Patches, patches
from gaussib.movies._read import read

__all__ = ["Patches", "patches", "read"]
