"""The server's answers, with arrays for poses and positions. Lengths are in metres, and poses are 4 by 4."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Json = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Box:
    center: Array
    axes: Array
    """Each row is a unit vector."""
    size: Array


@dataclass(frozen=True, eq=False)
class Detection:
    object: str | None
    """None for an unknown object."""
    category: str | None
    confidence: float
    centroid: Array
    box: Box
    pixels: tuple[int, int, int, int] | None
    """x, y, width and height. None in a cloud."""
    object_pose: Array | None
    """Takes the object's own frame into the scan's."""
    pose: Array | None
    """Takes the matched gallery view into the scan's frame."""
    pose_confidence: float | None
    alternative_poses: Array
    """Of shape (count, 4, 4): other values of `object_pose` that fit about as well."""
    visible_fraction: float | None
    raw: Json = field(repr=False)
    """Every field, as the server sent it."""


@dataclass(frozen=True, eq=False)
class TrackedObject(Detection):
    id: int


@dataclass(frozen=True, eq=False)
class Location:
    place: str | None
    """None for an unknown place."""
    confidence: float
    camera_pose: Array | None
    """Takes the camera's frame into the map's, if the matched frame was enrolled with a pose."""
    raw: Json = field(repr=False)


@dataclass(frozen=True, eq=False)
class TrackedFrame:
    frame: int
    stamp: tuple[int, int] | None
    """Seconds and nanoseconds."""
    frame_id: str | None
    objects: list[TrackedObject]
    lost: list[int]
    """The ids that were last seen in the frame before."""
    place: Location | None


@dataclass(frozen=True)
class Label:
    """An object or place of the gallery."""

    domain: Literal["objects", "places"]
    name: str
    category: str
    views: list[str]


def parse_detection(answer: Json) -> Detection:
    return Detection(
        object=answer["object"],
        category=answer["category"],
        confidence=answer["confidence"],
        centroid=np.array(answer["centroid"], float),
        box=Box(**{name: np.array(answer["box"][name], float) for name in ("center", "axes", "size")}),
        pixels=answer["pixels"] and tuple(answer["pixels"]),
        object_pose=_parse_pose(answer.get("objectPose")),
        pose=_parse_pose(answer["pose"]),
        pose_confidence=answer.get("poseConfidence"),
        alternative_poses=np.array(answer.get("alternativePoses", []), float).reshape(-1, 4, 4),
        visible_fraction=answer.get("visibleFraction"),
        raw=answer,
    )


def parse_location(answer: Json) -> Location:
    place = answer["matches"][0]["place"] if answer["known"] else None
    return Location(place, answer["confidence"], _parse_pose(answer["cameraPose"]), answer)


def parse_tracked_frame(answer: Json) -> TrackedFrame:
    stamp, place = answer["stamp"], answer["place"]
    return TrackedFrame(
        frame=answer["frame"],
        stamp=stamp and (stamp["sec"], stamp["nanosec"]),
        frame_id=answer["frameId"],
        objects=[TrackedObject(**vars(parse_detection(item)), id=item["id"]) for item in answer["objects"]],
        lost=answer["lost"],
        place=place and parse_location(place),
    )


def _parse_pose(values: list[float] | None) -> Array | None:
    return None if values is None else np.array(values, float).reshape(4, 4)
