// Simulated inputs of a robot: a mesh and a BOP set that shows it, a ROS recording, and a map with camera poses.
import { serialize } from 'node:v8';
import { range } from '../src/data/lists';
import { composePoses, createTranslation, invertPose } from '../src/data/pose';
import { simulateScene } from '../src/engine/simulate-scene';
import { createTableShot, listRoomShots } from '../src/simulation/demo';
import { encodeFrame } from '../src/simulation/files';
import { computeCameraPose } from '../src/simulation/kinect';
import { createBracket } from '../src/simulation/meshes/solids';
import { getRoomViewpoint } from '../src/simulation/room';
import { simulateViews } from '../src/simulation/views';
import { encodeBinaryStl, encodePly, listGeometry } from '../tests/support/meshes';
import { writeBag } from '../tests/support/recordings';
import { createHeader, createImage, createInfo } from '../tests/support/ros-messages';

/** File contents by path. */
export async function simulateRobotFiles(gpu) {
  return { ...(await simulateMeshFiles(gpu)), ...(await simulateRecording(gpu)), ...(await simulateMap(gpu)) };
}

async function simulateMeshFiles(gpu) {
  const { frame, objects } = await simulateScene(gpu, [], { count: 2, seed: 1 });
  const { color, depth } = encodeFrame(frame);
  const { fx, fy, cx, cy, depthScale } = frame.camera;
  const geometry = listGeometry(createBracket(), 1000);
  // The second truth is 10 cm from its part, so that an evaluation is sure to miss it.
  const truths = objects.map(({ objectPose }, i) => composePoses(createTranslation([0.1 * i, 0, 0]), objectPose));
  const formatTruth = (pose) => ({
    obj_id: 7,
    cam_R_m2c: [0, 4, 8].flatMap((start) => pose.slice(start, start + 3)),
    cam_t_m2c: [3, 7, 11].map((i) => 1000 * pose[i]),
  });
  return {
    'bracket.stl': encodeBinaryStl(geometry),
    'brackets/1.color.png': color,
    'brackets/1.depth.png': depth,
    'brackets/camera.json': JSON.stringify(frame.camera),
    'bop/models/obj_000007.ply': encodePly(geometry),
    'bop/models/models_info.json': JSON.stringify({ 7: { diameter: 94.6 } }),
    'bop/test/000002/rgb/000004.png': color,
    'bop/test/000002/depth/000004.png': depth,
    'bop/test/000002/scene_camera.json': JSON.stringify({
      4: { cam_K: [fx, 0, cx, 0, fy, cy, 0, 0, 1], depth_scale: 1000 / depthScale },
    }),
    'bop/test/000002/scene_gt.json': JSON.stringify({ 4: truths.map(formatTruth) }),
  };
}

/** Three frames of a can and a pear. The pear has left the last. */
async function simulateRecording(gpu) {
  const models = [
    ['cola can', 0, 0],
    ['pear', 0.15, 0],
  ];
  const shots = range(3).map((i) => createTableShot(10 + i, ...models.slice(0, i < 2 ? 2 : 1)));
  const messages = (await simulateViews(gpu, shots)).flatMap(({ source: frame }, i) => {
    const time = 100 + i / 10;
    return [
      ['/camera/depth/camera_info', 'CameraInfo', createInfo(time, 'camera', frame.camera.fx, frame)],
      ['/camera/color/image_raw', 'Image', createImage(createHeader(time), 'rgb8', frame.colors.slice(), frame)],
      ['/camera/depth/image_raw', 'Image', createImage(createHeader(time), '16UC1', frame.depth.slice(), frame)],
    ].map(([topic, type, message]) => ({ topic, type, time, message }));
  });
  return { 'table.bag': writeBag(messages), 'table.messages': serialize(messages) };
}

async function simulateMap(gpu) {
  const shots = listRoomShots([8, -8]).slice(0, 2);
  const views = await simulateViews(gpu, shots);
  const files = views.flatMap(({ source }, i) => {
    const pose = invertPose(computeCameraPose(getRoomViewpoint(shots[i])));
    const images = Object.entries(encodeFrame(source)).map(([role, bytes]) => [`${role}.png`, bytes]);
    const poseText = range(4)
      .map((row) => pose.slice(4 * row, 4 * row + 4).join(' '))
      .join('\n');
    return [...images, ['pose.txt', poseText]].map(([suffix, contents]) => [
      `map/den/frame-00000${i}.${suffix}`,
      contents,
    ]);
  });
  return { ...Object.fromEntries(files), 'map/camera.json': JSON.stringify(views[0].source.camera) };
}
