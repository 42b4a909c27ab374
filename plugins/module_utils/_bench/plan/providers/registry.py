"""The providers of clusters, by name. The first is the default."""

from __future__ import annotations

from .base import Provider
from .existing import Existing
from .google import Autopilot, Gke
from .local import Local

_ALL: tuple[type[Provider], ...] = (Local, Existing, Gke, Autopilot)
PROVIDERS = {provider.name: provider for provider in _ALL}
