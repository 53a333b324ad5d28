"""Drives the built server. tests/python.test.ts runs this, with simulated frames in `CLOUDMATCH_FRAMES`."""

import json
import os
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from cloudmatch import Camera, Client, Cloud, CloudmatchError, Frame, Mesh

FRAMES = Path(os.environ["CLOUDMATCH_FRAMES"])
COMMAND = ["node", str(Path(__file__).parents[2] / "dist/cli.js")]
QUARTER_TURN = np.array([[0, -1, 0, 1], [1, 0, 0, 2], [0, 0, 1, 3], [0, 0, 0, 1]], float)


def read_frame(name):
    header = json.loads((FRAMES / f"{name}.json").read_text())
    shape = (header["height"], header["width"])
    return Frame(
        np.fromfile(FRAMES / f"{name}.depth", np.uint16).reshape(shape),
        Camera(*(header["camera"][key] for key in ("fx", "fy", "cx", "cy"))),
        color=np.fromfile(FRAMES / f"{name}.color", np.uint8).reshape(*shape, 3),
        color_order="rgb",
    )


TABLE, ROOM = read_frame("table"), read_frame("room")
MUG_PIXEL = json.loads((FRAMES / "mug-pixel.json").read_text())


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with Client(tmp_path_factory.mktemp("gallery") / "robot.gallery", command=COMMAND) as client:
        assert client.list_labels() == []
        assert client.enroll(TABLE, object="mug", at=np.array(MUG_PIXEL))
        yield client


def find_named(client, scan):
    return [detection for detection in client.detect(scan) if detection.object]


def test_detects_alike_from_rgb_millimetres_and_bgr_metres(client):
    [mug] = find_named(client, TABLE)
    x, y, width, height = mug.pixels
    assert (mug.object, x < MUG_PIXEL[0] < x + width, y < MUG_PIXEL[1] < y + height) == ("mug", True, True)
    np.testing.assert_allclose(mug.pose, np.eye(4), atol=0.03)
    np.testing.assert_allclose(mug.object_pose[:3, 3], mug.box.center, atol=0.02)

    metres = np.asfortranarray(np.where(TABLE.depth > 0, TABLE.depth / 1000, np.nan))
    swapped = replace(TABLE, depth=metres, color=TABLE.color[:, :, ::-1], color_order="bgr")
    np.testing.assert_allclose(find_named(client, swapped)[0].object_pose, mug.object_pose, atol=0.01)
    assert find_named(client, replace(swapped, color_order="rgb")) == []


def test_tracks_in_a_target_frame_and_reports_a_loss(client):
    first = client.track(TABLE, stamp=(7, 0), frame_id="camera")
    moved = client.open_tracker(objects="mug").track(TABLE, target=("base", QUARTER_TURN))
    assert (first.frame, first.stamp, first.frame_id, first.place) == (0, (7, 0), "camera", None)
    assert (moved.frame, moved.stamp, moved.frame_id) == (0, None, "base")
    np.testing.assert_allclose(moved.objects[0].object_pose, QUARTER_TURN @ first.objects[0].object_pose, atol=1e-6)

    wall = replace(TABLE, depth=np.full_like(TABLE.depth, 1500))
    later = [client.track(frame, stamp=(8 + index, 0)) for index, frame in enumerate([wall, TABLE])]
    assert [([item.id for item in frame.objects], frame.lost) for frame in later] == [([], [1]), ([1], [])]


def test_locates_and_removes_a_place(client):
    assert client.enroll(ROOM, place="kitchen", camera_pose=QUARTER_TURN)
    assert not client.enroll(ROOM, place="kitchen", camera_pose=QUARTER_TURN)
    for location in [client.locate(ROOM), client.open_tracker().track(ROOM).place]:
        assert location.place == "kitchen"
        np.testing.assert_allclose(location.camera_pose, QUARTER_TURN, atol=0.01)
    with pytest.raises(CloudmatchError, match="nothing called kitchen"):
        client.remove("kitchen")
    assert client.remove(place="kitchen") == 1


def test_enrols_lists_and_removes_clouds_and_meshes(client):
    directions = np.random.default_rng(1).normal(size=(6000, 3))
    directions[:, 2] = -abs(directions[:, 2])
    points = 40 * directions / np.linalg.norm(directions, axis=1, keepdims=True) + [0, 0, 700]
    colors = np.full((len(points), 3), [200, 30, 30], np.uint8)
    client.enroll(Cloud(points, colors=colors, color_order="bgr", units="mm"), object="böll ✓", view="front")
    tetrahedron = Mesh(0.1 * np.eye(4, 3), np.array([[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]]))
    client.enroll(tetrahedron, object="part", category="stock")
    listed = {label.name: (label.category, label.views) for label in client.list_labels()}
    assert listed == {"mug": ("mug", ["view"]), "böll ✓": ("böll ✓", ["front"]), "part": ("stock", ["view"])}
    assert [client.remove("böll ✓", view="front"), client.remove("part", category="stock")] == [1, 1]
    assert [label.name for label in client.list_labels()] == ["mug"]


def test_names_the_cause_of_bad_input_and_leaves_no_files(client, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    for change, cause in [
        ({"color_order": None}, "color_order must be"),
        ({"color": TABLE.color / 255}, "uint8"),
        ({"depth": TABLE.color}, "shape"),
        ({"depth": TABLE.depth.astype(int) - 1}, "from 0 to 65535"),
    ]:
        with pytest.raises(ValueError, match=cause):
            client.detect(replace(TABLE, **change))
    with pytest.raises(CloudmatchError, match=r"^depth\.npy: "):
        client.detect(replace(TABLE, depth=np.zeros_like(TABLE.depth)))
    assert list(tmp_path.iterdir()) == []
    assert len(client.list_labels()) == 1


def test_reports_a_server_that_is_missing_or_has_ended(tmp_path):
    with pytest.raises(CloudmatchError, match="not on the PATH"):
        Client(tmp_path / "a.gallery", command=str(tmp_path / "missing"))
    (tmp_path / "text").write_text("not a gallery")
    with Client(tmp_path / "text", command=COMMAND) as client, pytest.raises(CloudmatchError, match="status 2"):
        client.list_labels()
    with pytest.raises(CloudmatchError, match="closed"):
        client.list_labels()
