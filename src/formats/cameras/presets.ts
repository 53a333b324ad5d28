import { MILLIMETRES, TUM_SCALE } from '../depth';
import type { CameraFile } from './lens';

const VGA = { cx: 319.5, cy: 239.5, width: 640, height: 480, depthScale: MILLIMETRES };
const KINECT = { ...VGA, fx: 525, fy: 525 };

export const CAMERA_PRESETS = new Map<string, CameraFile>([
  ['kinect', KINECT],
  ['kinect2', { fx: 365, fy: 365, cx: 255.5, cy: 211.5, width: 512, height: 424, depthScale: MILLIMETRES }],
  ['kinect2-hd', { ...VGA, fx: 1081.37, fy: 1081.37, cx: 959.5, cy: 539.5, width: 1920, height: 1080 }],
  ['xtion', { ...VGA, fx: 570.34, fy: 570.34 }],
  ['tum', { ...KINECT, depthScale: TUM_SCALE }],
  ['7-scenes', { ...VGA, fx: 585, fy: 585, cx: 320, cy: 240 }],
  ['nyu', { ...VGA, fx: 518.86, fy: 519.47, cx: 325.58, cy: 253.74 }],
  ['nyu-raw', { ...KINECT, encoding: 'disparity' }],
  ['sun', { ...KINECT, encoding: 'rotated', centred: true }],
]);
