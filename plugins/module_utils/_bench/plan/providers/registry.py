"""The providers of clusters, by name. The first is the default."""

from __future__ import annotations

from .autopilot import Autopilot
from .base import Provider
from .existing import Existing
from .gke import Gke
from .local import Local

_ALL: tuple[type[Provider], ...] = (Local, Existing, Gke, Autopilot)
PROVIDERS = {provider.name: provider for provider in _ALL}
