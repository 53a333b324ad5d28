"""Scans as arrays, and their encoding as the files and fields of a request."""

import io
import os
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

ColorOrder = Literal["rgb", "bgr"]
Units = Literal["m", "cm", "mm", "in"]


@dataclass(frozen=True)
class Attachment:
    """The value of a request's field that the server reads from a file with this `suffix`."""

    suffix: str
    contents: bytes


@dataclass(frozen=True)
class Camera:
    """Pinhole intrinsics in pixels. `distortion` is OpenCV's k1, k2, p1, p2, k3, k4, k5 and k6, or the first few."""

    fx: float
    fy: float
    cx: float
    cy: float
    distortion: ArrayLike = ()

    @classmethod
    def from_matrix(cls, matrix: ArrayLike, distortion: ArrayLike = ()) -> "Camera":
        """Takes OpenCV's 3 by 3 camera matrix, or the `k` of a ROS CameraInfo."""
        (fx, _, cx), (_, fy, cy), _ = np.reshape(matrix, (3, 3)).tolist()
        return cls(fx, fy, cx, cy, distortion)


@dataclass(frozen=True, eq=False)
class Frame:
    """A depth image of shape (height, width), with an optional uint8 colour image whose `color_order` must be given.

    `depth_scale` is the number of depth units in a metre. It defaults to 1 for floats. For integers it is that of the
    camera file or preset, or 1000 with a `Camera`. Zero and NaN mean no reading. `camera` may also be a preset's name,
    a camera file's path, or such a file's contents. `mask` is true on the object of a frame that shows one.
    """

    depth: NDArray[Any]
    camera: Camera | str | os.PathLike[str] | Mapping[str, Any]
    _: KW_ONLY
    color: NDArray[np.uint8] | None = None
    color_order: ColorOrder | None = None
    depth_scale: float | None = None
    mask: NDArray[Any] | None = None

    def encode(self) -> dict[str, Any]:
        depth = np.asarray(self.depth)
        if depth.ndim == 3 and depth.shape[2] == 1:
            depth = depth[:, :, 0]
        if depth.ndim != 2 or depth.dtype.kind not in "uif":
            raise ValueError(f"depth must be numbers of shape (height, width), not {depth.dtype} {depth.shape}")
        is_float = depth.dtype.kind == "f"
        if not is_float and depth.size > 0 and not 0 <= depth.min() <= depth.max() <= 65535:
            raise ValueError(f"integer depth must lie from 0 to 65535, not from {depth.min()} to {depth.max()}")
        npy = io.BytesIO()
        np.save(npy, np.ascontiguousarray(depth, "<f4" if is_float else "<u2"))
        default_scale = 1 if is_float else 1000 if isinstance(self.camera, Camera) else None
        return {
            "depth": Attachment(".npy", npy.getvalue()),
            "depthScale": default_scale if self.depth_scale is None else self.depth_scale,
            "camera": _encode_camera(self.camera),
            "color": None if self.color is None else _encode_image(_convert_to_rgb(self.color, self.color_order, 3)),
            "mask": None if self.mask is None else _encode_image(np.asarray(self.mask, bool) * np.uint8(255)),
        }


@dataclass(frozen=True, eq=False)
class Cloud:
    """Points of shape (count, 3), with optional uint8 colours whose `color_order` must be given."""

    points: NDArray[Any]
    _: KW_ONLY
    colors: NDArray[np.uint8] | None = None
    color_order: ColorOrder | None = None
    units: Units = "m"

    def encode(self) -> dict[str, Any]:
        return {"cloud": _encode_ply(self.points, self.colors, self.color_order, None), "units": self.units}


@dataclass(frozen=True, eq=False)
class Mesh:
    """`triangles` has shape (count, 3), and indexes `vertices`. `colors` has a row for each vertex."""

    vertices: NDArray[Any]
    triangles: NDArray[Any]
    _: KW_ONLY
    colors: NDArray[np.uint8] | None = None
    color_order: ColorOrder | None = None
    units: Units = "m"

    def encode(self) -> dict[str, Any]:
        return {"cloud": _encode_ply(self.vertices, self.colors, self.color_order, self.triangles), "units": self.units}


def _encode_camera(camera: Camera | str | os.PathLike[str] | Mapping[str, Any]) -> str | dict[str, Any]:
    if isinstance(camera, Camera):
        return {**vars(camera), "distortion": np.ravel(camera.distortion)}
    return dict(camera) if isinstance(camera, Mapping) else os.fspath(camera)


def _convert_to_rgb(colors: ArrayLike, order: ColorOrder | None, dimension_count: int) -> NDArray[np.uint8]:
    """A fourth channel is dropped."""
    if order not in ("rgb", "bgr"):
        raise ValueError(f'color_order must be "rgb" or "bgr" (OpenCV\'s order), not {order!r}')
    array = np.asarray(colors)
    if array.dtype != np.uint8 or array.ndim != dimension_count or array.shape[-1] not in (3, 4):
        raise ValueError(
            f"colours must be uint8 with 3 or 4 channels on the last axis, not {array.dtype} {array.shape}"
        )
    return array[..., :3] if order == "rgb" else array[..., 2::-1]


def _encode_image(pixels: NDArray[np.uint8]) -> Attachment:
    magic, suffix = ("P6", ".ppm") if pixels.shape[2:] == (3,) else ("P5", ".pgm")
    return Attachment(suffix, f"{magic} {pixels.shape[1]} {pixels.shape[0]} 255\n".encode() + pixels.tobytes())


def _require_triples(values: ArrayLike, name: str) -> NDArray[Any]:
    array = np.asarray(values)
    if array.ndim != 2 or array.shape[1] != 3:
        raise ValueError(f"{name} must have the shape (count, 3), not {array.shape}")
    return array


def _encode_ply(
    points: ArrayLike, colors: ArrayLike | None, order: ColorOrder | None, triangles: ArrayLike | None
) -> Attachment:
    positions = _require_triples(points, "points")
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(positions)}"]
    header += [f"property double {axis}" for axis in "xyz"]
    vertices = np.empty(len(positions), [("position", "<f8", 3), ("color", "u1", (0 if colors is None else 3,))])
    vertices["position"] = positions
    if colors is not None:
        rgb = _convert_to_rgb(colors, order, 2)
        if len(rgb) != len(positions):
            raise ValueError(f"colors has {len(rgb)} rows, but there are {len(positions)} points")
        header += [f"property uchar {channel}" for channel in ("red", "green", "blue")]
        vertices["color"] = rgb
    body = vertices.tobytes()
    if triangles is not None:
        indices = _require_triples(triangles, "triangles")
        header += [f"element face {len(indices)}", "property list uchar int vertex_indices"]
        faces = np.empty(len(indices), [("count", "u1"), ("indices", "<i4", 3)])
        faces["count"], faces["indices"] = 3, indices
        body += faces.tobytes()
    return Attachment(".ply", "\n".join([*header, "end_header\n"]).encode() + body)
