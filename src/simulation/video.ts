// Simulated video of objects that move on a table, with their true poses.
import { createVec3 } from '../data/cloud';
import { range } from '../data/lists';
import { composePoses, type Pose } from '../data/pose';
import { CATALOGUE, type Model } from './catalogue';
import { computeCameraAxes, computeCameraPose, type Viewpoint } from './kinect';
import type { PlacedModel } from './turntable';

export const VIDEO_FORMAT = { width: 480, height: 320, focal: 525 };
const VIDEO_RATE = 15;
const DURATION = 6;
const CAMERA_DISTANCE = 0.85;

/** Its stripes are level, so that nothing shows a rotation about its axis. */
export const SYMMETRIC_CAN: Model = {
  category: 'can',
  object: 'striped can',
  shape: 'can',
  pattern: 'stripes',
  size: [0.066, 0.115, 0.066],
  colors: [0x7d3fb0, 0xf2e04a, 0xffffff],
};

/** It is not taught. */
const OCCLUDER: Model = {
  category: 'box',
  object: 'carton',
  shape: 'box',
  pattern: 'streaks',
  size: [0.1, 0.24, 0.03],
  colors: [0x8a7a66, 0x9b8c78, 0x8a7a66],
};

/** One frame. The objects keep their indices throughout a video. */
export interface VideoShot {
  /** In seconds. */
  time: number;
  objects: PlacedModel[];
  occluder: PlacedModel;
  viewpoint: Viewpoint;
}

/**
 * Six seconds of five objects. One turns on the spot. Two of a kind circle each other. One leaves the frame and returns.
 * The symmetric can stands still, and a carton passes before them all. `variant` chooses the objects and their speeds,
 * and the camera moves if it is odd.
 */
export function listVideoShots(variant: number): VideoShot[] {
  const pick = (category: string): Model => {
    const models = CATALOGUE.filter((model) => model.category === category);
    return models[variant % models.length];
  };
  const [turner, twin, traveller] = range(3).map((i) => pick(['box', 'mug', 'bottle', 'can'][(variant + i) % 4]));
  const sign = variant % 4 < 2 ? 1 : -1;
  return range(DURATION * VIDEO_RATE).map((frame) => {
    const time = frame / VIDEO_RATE;
    const phase = time / DURATION;
    const orbit = Math.PI * phase * (1 + 0.2 * (variant % 3)) * sign;
    const [dx, dz] = [0.07 * Math.cos(orbit), 0.07 * Math.sin(orbit)];
    const excursion = Math.sin(Math.PI * Math.min(1, 1.3 * phase)) ** 2;
    const objects = [
      { model: turner, x: -0.21, z: 0.02, yaw: 25 + 150 * sign * phase },
      { model: twin, x: dx, z: 0.02 + dz, yaw: 10 + 40 * phase },
      { model: twin, x: -dx, z: 0.02 - dz, yaw: -20 - 30 * phase },
      { model: traveller, x: 0.21 + 0.36 * excursion, y: 0.03 * excursion, z: 0.05, yaw: 15 - 30 * excursion },
      { model: SYMMETRIC_CAN, x: 0.12, z: -0.17 },
    ];
    const occluder = { model: OCCLUDER, x: sign * (1.1 * phase - 0.6), z: 0.19 };
    const sway = (variant % 2) * Math.sin(2 * Math.PI * phase);
    const axes = computeCameraAxes(14 * sway, 38 + 5 * sway);
    // The sensor's noise is seeded by the camera's position, so a still camera must move by a hundredth of a millimetre.
    const aim = [0.03 * sway + 1e-5 * frame, 0.05, 0];
    const position = createVec3((axis) => aim[axis] - CAMERA_DISTANCE * axes[2][axis]);
    return { time, objects, occluder, viewpoint: { axes, position } };
  });
}

/** Takes the frame of a model, which stands on its origin, into the camera's. */
export function computeModelPose({ x, y = 0, z, yaw = 0 }: PlacedModel, viewpoint: Viewpoint): Pose {
  const [cosine, sine] = [Math.cos((yaw * Math.PI) / 180), Math.sin((yaw * Math.PI) / 180)];
  return composePoses(computeCameraPose(viewpoint), [cosine, 0, sine, x, 0, 1, 0, y, -sine, 0, cosine, z, 0, 0, 0, 1]);
}
