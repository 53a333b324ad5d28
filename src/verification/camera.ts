import { PIXEL_SIDE } from '#shaders/verification/lens.wgsl';
import { type Cloud, createVec3, type Vec3 } from '../data/cloud';
import { type Frame, findValidPixels } from '../data/frame';
import { getVec3, normalizeVec3 } from '../data/framing';
import { computeQuantile, range } from '../data/lists';
import { applyPose, composePoses, createTranslation, IDENTITY, type Pose } from '../data/pose';

const SAMPLE_COUNT = 512;
/** A prime, so that the samples do not follow the image's columns. */
const WHOLE_FRAME_STRIDE = 23;
const MAX_SIDE = 1024;
/** In metres, around the sampled points. */
const MARGIN = 0.02;
/** A point is an outlier if it lies this many times farther from the middle than nine in ten do. */
const OUTLIER_FACTOR = 3;
/** The tangent of half the widest angle of view, about 120°. */
const MAX_TANGENT = 1.8;
/** In metres. A scan of all sides is seen from this far, or from twice its size. */
const ORBIT_DISTANCE = 0.7;

/** The pinhole camera of a range image. */
export interface RangeCamera {
  /** Takes a source's `positions` into the camera's frame. */
  pose: Pose;
  focal: number;
  centre: [number, number];
  width: number;
  height: number;
  /** The side of a pixel at the typical depth, in metres. */
  pixelSide: number;
}

/** A camera at the sensor, whose image holds the frame, or what its mask cuts out. */
export function createFrameCamera(frame: Frame): RangeCamera {
  const { width, depth, camera, mask } = frame;
  const valid = findValidPixels(frame, mask ? 1 : WHOLE_FRAME_STRIDE);
  const pixels = sampleScattered(valid.length).map((i) => valid[i]);
  const depths = pixels.map((pixel) => depth[pixel] / camera.depthScale);
  const ownFocal = Math.min(Math.abs(camera.fx), Math.abs(camera.fy));
  // In a whole frame, the things of interest are among the nearer surfaces.
  const spacing = (depths.length > 0 ? computeQuantile(depths, mask ? 0.5 : 0.25) : 1) / ownFocal;
  if (!mask) return createWholeFrameCamera(frame, spacing);
  const points = depths.map((z, i): Vec3 => {
    const [x, y] = [(pixels[i] % width) - camera.cx, Math.floor(pixels[i] / width) - camera.cy];
    return [(x / camera.fx) * z, (y / camera.fy) * z, z];
  });
  return aimCamera(points, [0, 0, 0], spacing);
}

/** A camera at the sensor whose image holds the frame. The points of interest lie `spacing` metres apart. */
export function createWholeFrameCamera({ width, height, camera }: Frame, spacing: number): RangeCamera {
  const ownFocal = Math.min(Math.abs(camera.fx), Math.abs(camera.fy));
  // Pixels are merged in whole squares, which keeps the two grids aligned.
  const factor = Math.max(Math.round(PIXEL_SIDE / spacing), Math.ceil(Math.max(width, height) / MAX_SIDE));
  const focal = ownFocal / factor;
  const fitAxis = (size: number, axisFocal: number, axisCentre: number): [centre: number, size: number] => {
    const ends = [-0.5, size - 0.5].map((edge) => ((edge - axisCentre) / axisFocal) * focal);
    return [0.5 - Math.min(...ends), Math.ceil(Math.abs(ends[1] - ends[0]) - 1e-6) + 2];
  };
  const [x, y] = [fitAxis(width, camera.fx, camera.cx), fitAxis(height, camera.fy, camera.cy)];
  return { pose: IDENTITY, focal, centre: [x[0], y[0]], width: x[1], height: y[1], pixelSide: factor * spacing };
}

/** A camera at the cloud's viewpoint, or six around a scan of all sides. `size` and `spacing` are in metres. */
export function createCloudCameras(cloud: Cloud, { size, spacing }: { size: number; spacing: number }): RangeCamera[] {
  const { positions, viewpoint, outward } = cloud;
  const points = sampleScattered(positions.length / 3).map((i) => getVec3(positions, i));
  if (!outward) return [aimCamera(points, viewpoint, spacing)];
  const distance = Math.max(ORBIT_DISTANCE, 2 * size);
  return range(6).map((side) => {
    const position = createVec3(
      (axis) => viewpoint[axis] + (axis === side % 3 ? (side < 3 ? -distance : distance) : 0),
    );
    // Larger pixels keep the far side from showing between the points of the near one.
    return aimCamera(points, position, 1.5 * spacing);
  });
}

/** A camera at `position` that looks at the median of `points`, which lie `spacing` metres apart. */
function aimCamera(points: Vec3[], position: Vec3, spacing: number): RangeCamera {
  const offset = createVec3((axis) => computeCoordinateQuantile(points, axis, 0.5) - position[axis]);
  const distance = Math.max(MARGIN, Math.hypot(...offset));
  const pose = composePoses(createLookRotation(offset), createTranslation(createVec3((axis) => -position[axis])));
  // A few stray points must not widen the image.
  const all = points.map((point) => applyPose(pose, point));
  const radii = all.map(([x, y, z]) => Math.hypot(x, y) / Math.max(z, 1e-3));
  const maxRadius = OUTLIER_FACTOR * computeQuantile([0, ...radii], 0.9);
  const seen = all.filter((_, i) => radii[i] <= maxRadius);
  const bounds = [0, 1].map((axis) => {
    const tangents = seen.map((point) => point[axis] / Math.max(point[2], 1e-3));
    const margin = MARGIN / distance + 0.05 * (Math.max(...tangents) - Math.min(...tangents));
    return [Math.min(0, ...tangents) - margin, Math.max(0, ...tangents) + margin].map((tangent) =>
      Math.min(MAX_TANGENT, Math.max(-MAX_TANGENT, tangent)),
    );
  });
  const span = Math.max(...bounds.map(([low, high]) => high - low));
  const focal = Math.max(1, Math.min(distance / Math.max(PIXEL_SIDE, 1.15 * spacing), MAX_SIDE / span));
  const [width, height] = bounds.map(([low, high]) => Math.ceil((high - low) * focal) + 3);
  const centre: RangeCamera['centre'] = [1 - bounds[0][0] * focal, 1 - bounds[1][0] * focal];
  return { pose, focal, centre, width, height, pixelSide: distance / focal };
}

/** The smallest rotation that takes `direction` onto the z axis. */
function createLookRotation(direction: Vec3): Pose {
  const [x, y, z] = Math.hypot(...direction) > 0 ? normalizeVec3(direction) : [0, 0, 1];
  if (z < -0.999999) return [1, 0, 0, 0, 0, -1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1];
  const k = 1 / (1 + z);
  return [1 - k * x * x, -k * x * y, -x, 0, -k * x * y, 1 - k * y * y, -y, 0, x, y, z, 0, 0, 0, 0, 1];
}

function computeCoordinateQuantile(points: Vec3[], axis: number, share: number): number {
  if (points.length === 0) return 1;
  return computeQuantile(
    points.map((point) => point[axis]),
    share,
  );
}

/** Indices below `count`. Steps of the golden ratio do not follow the columns of an image, as even steps would. */
function sampleScattered(count: number): number[] {
  return count > SAMPLE_COUNT ? range(SAMPLE_COUNT).map((i) => Math.floor(((i * 0.618034) % 1) * count)) : range(count);
}
