"""The calls of a gallery."""

import itertools
import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .connection import Connection
from .results import Detection, Label, Location, TrackedFrame, parse_detection, parse_location, parse_tracked_frame
from .scans import Cloud, Frame, Mesh


class Tracker:
    """Follows the named objects through the frames of one camera. `Client.open_tracker` creates it."""

    def __init__(self, connection: Connection, options: dict[str, Any]) -> None:
        self._connection = connection
        self._options = options

    def track(
        self,
        scan: Frame | Cloud,
        *,
        stamp: tuple[int, int] | None = None,
        frame_id: str | None = None,
        target: tuple[str, ArrayLike] | None = None,
    ) -> TrackedFrame:
        """`stamp` is seconds and nanoseconds.

        `target` is the name of a frame of reference for the results, and the pose that takes the scan's frame into it.
        """
        header = {
            "stamp": None if stamp is None else {"sec": stamp[0], "nanosec": stamp[1]},
            "frameId": frame_id,
            "target": None if target is None else {"frameId": target[0], "pose": np.ravel(target[1])},
        }
        return parse_tracked_frame(self._connection.send_request("track", {**scan.encode(), **self._options, **header}))


class Client:
    """Runs `cloudmatch serve` on a gallery file, which the first enrolment creates. Close it, or use it in `with`.

    `command` starts Cloudmatch. A request that the server refuses raises `CloudmatchError`, and changes nothing.
    """

    def __init__(self, gallery: str | os.PathLike[str], *, command: str | Sequence[str] = "cloudmatch") -> None:
        program = [command] if isinstance(command, str) else command
        self._connection = Connection([*program, "serve", f"--gallery={os.fspath(gallery)}"])
        self._tracker_ids = itertools.count()
        self._tracker = self.open_tracker()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def enroll(
        self,
        scan: Frame | Cloud | Mesh,
        *,
        object: str | None = None,
        category: str | None = None,
        place: str | None = None,
        view: str = "view",
        at: ArrayLike | None = None,
        object_pose: ArrayLike | None = None,
        camera_pose: ArrayLike | None = None,
    ) -> bool:
        """Adds a view of an `object` or a `place`, and returns False if the gallery held it already.

        `at` is the column and row of a pixel on the object, in a frame without a mask. `object_pose` takes the object's
        frame into the scan's, and `camera_pose` the camera's into the map's.
        """
        arrays = {"at": at, "objectPose": object_pose, "cameraPose": camera_pose}
        fields = {name: np.ravel(value) for name, value in arrays.items() if value is not None}
        label = {"object": object, "category": category, "place": place, "view": view}
        return bool(self._connection.send_request("enroll", {**scan.encode(), **label, **fields})["added"])

    def list_labels(self) -> list[Label]:
        """Returns the gallery's objects and places."""
        labels = self._connection.send_request("list", {})["labels"]
        return [Label(label["domain"], label["name"], label["category"], label["views"]) for label in labels]

    def remove(
        self,
        object: str | None = None,
        *,
        category: str | None = None,
        place: str | None = None,
        view: str | None = None,
    ) -> int:
        """Removes an `object` or a `place`, or only one `view` of it, and returns the number of removed views."""
        label = {"object": object, "category": category, "place": place, "view": view}
        return int(self._connection.send_request("remove", label)["removed"])

    def detect(
        self, scan: Frame | Cloud, *, objects: str | Sequence[str] | None = None, crop: ArrayLike | None = None
    ) -> list[Detection]:
        """Returns the objects of an uncut scan, the largest first. `crop` is a box's lowest and highest corner."""
        fields = {"objects": _list_names(objects), "crop": None if crop is None else np.ravel(crop)}
        answer = self._connection.send_request("detect", {**scan.encode(), **fields})
        return [parse_detection(item) for item in answer["objects"]]

    def locate(self, frame: Frame) -> Location:
        """Names the place that a frame with colour shows."""
        return parse_location(self._connection.send_request("locate", {**frame.encode(), "top": 5}))

    def track(
        self,
        scan: Frame | Cloud,
        *,
        stamp: tuple[int, int] | None = None,
        frame_id: str | None = None,
        target: tuple[str, ArrayLike] | None = None,
    ) -> TrackedFrame:
        """As `Tracker.track`, with this client's own tracker."""
        return self._tracker.track(scan, stamp=stamp, frame_id=frame_id, target=target)

    def open_tracker(
        self, *, objects: str | Sequence[str] | None = None, search_interval: float | None = None
    ) -> Tracker:
        """Starts a tracker for another camera or video. `search_interval` is in seconds of video."""
        name = str(next(self._tracker_ids))
        options = {"tracker": name, "objects": _list_names(objects), "searchInterval": search_interval}
        return Tracker(self._connection, options)


def _list_names(names: str | Sequence[str] | None) -> list[str] | None:
    return None if names is None else [names] if isinstance(names, str) else list(names)
