"""Open3D's coloured ICP as a tracker: each object's view is registered to its region of each frame, from its last pose.

usage: colored_icp.py DIRECTORY. Prints the median seconds a frame, without reading files.
DIRECTORY holds scene.json, and the raw images that it names. The finer of its two scales is
2.5 mm, the resolution of Cloudmatch's range images. Open3D uses every core.
"""
import json
import statistics
import sys
import time
from pathlib import Path

import numpy as np
import open3d as o3d

registration = o3d.pipelines.registration
directory = Path(sys.argv[1])
scene = json.loads((directory / "scene.json").read_text())
# The voxel size in metres, and the most iterations.
SCALES = [(0.005, 10), (0.0025, 5)]
MARGIN = 0.02


def read_images(image):
    shape = (image["height"], image["width"])
    color = np.fromfile(directory / f"{image['name']}.color", np.uint8).reshape(*shape, 3)
    return color, np.fromfile(directory / f"{image['name']}.depth", np.uint16).reshape(shape)


def create_cloud(color, depth, camera, left=0, top=0):
    images = [o3d.geometry.Image(np.ascontiguousarray(array)) for array in (color, depth)]
    rgbd = o3d.geometry.RGBDImage.create_from_color_and_depth(*images, convert_rgb_to_intensity=False)
    lens = [camera["fx"], camera["fy"], camera["cx"] - left, camera["cy"] - top]
    intrinsics = o3d.camera.PinholeCameraIntrinsic(depth.shape[1], depth.shape[0], *lens)
    return o3d.geometry.PointCloud.create_from_rgbd_image(rgbd, intrinsics)


def track_object(view, pose, color, depth, camera):
    points = np.asarray(view[0].points) @ pose[:3, :3].T + pose[:3, 3]
    pixels = points[:, :2] / points[:, 2:] * camera["fx"] + [camera["cx"], camera["cy"]]
    margin = MARGIN * camera["fx"] / points[:, 2].mean()
    left, top = np.maximum(0, pixels.min(axis=0) - margin).astype(int)
    right, bottom = (pixels.max(axis=0) + margin).astype(int)
    region = create_cloud(color[top:bottom, left:right], depth[top:bottom, left:right], camera, left, top)
    for source, (voxel, iteration_count) in zip(view, SCALES):
        target = region.voxel_down_sample(voxel)
        target.estimate_normals(o3d.geometry.KDTreeSearchParamHybrid(3 * voxel, 30))
        criteria = registration.ICPConvergenceCriteria(max_iteration=iteration_count)
        estimation = registration.TransformationEstimationForColoredICP()
        pose = registration.registration_colored_icp(source, target, 2 * voxel, pose, estimation, criteria).transformation
    return pose


clouds = [create_cloud(*read_images(view), view["camera"]) for view in scene["views"]]
views = [[cloud.voxel_down_sample(voxel) for voxel, _ in SCALES] for cloud in clouds]
poses = [np.eye(4) for _ in views]
durations = []
for frame in scene["frames"]:
    images = read_images(frame)
    start = time.perf_counter()
    poses = [track_object(view, pose, *images, frame["camera"]) for view, pose in zip(views, poses)]
    durations.append(time.perf_counter() - start)
print(statistics.median(durations))
