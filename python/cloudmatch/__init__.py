"""A typed client of `cloudmatch serve` that takes and returns numpy arrays."""

from .client import Client, Tracker
from .connection import CloudmatchError
from .results import Box, Detection, Label, Location, TrackedFrame, TrackedObject
from .scans import Camera, Cloud, Frame, Mesh

__all__ = [
    "Box",
    "Camera",
    "Client",
    "Cloud",
    "CloudmatchError",
    "Detection",
    "Frame",
    "Label",
    "Location",
    "Mesh",
    "TrackedFrame",
    "TrackedObject",
    "Tracker",
]
