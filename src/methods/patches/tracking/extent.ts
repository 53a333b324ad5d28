import { Template as Layout, RimPoint } from '#shaders/verification/templates.wgsl';
import type { Vec3 } from '../../../data/cloud';
import { type Frame, projectRay } from '../../../data/frame';
import { getVec3 } from '../../../data/framing';
import { range, sum } from '../../../data/lists';
import type { Pose } from '../../../data/pose';
import type { Extent } from '../../../data/regions';
import type { Source } from '../../../data/source';
import { measureSpacing } from '../../../preprocessing/measure';
import type { Template } from '../../../verification/template';

/** In metres. A point is hidden if the frame's surface lies this far before it. */
const MIN_OCCLUDER_GAP = 0.02;
const BODY_SAMPLE_COUNT = 128;

interface Outline {
  /** The rim, and a sample of the surface. */
  points: Vec3[];
  /** Of the ball around the origin that holds them, in metres. */
  radius: number;
  /** As the template's sensor saw it, in square metres. */
  projectedArea: number;
}

const outlines = new WeakMap<Template, Outline>();

export function getOutline(template: Template): Outline {
  return outlines.getOrInsertComputed(template, ({ words, positions, normals, pointCount, area }) => {
    const rim = range(new Uint32Array(words.buffer)[Layout.offsets.rimCount]).map((i) => {
      const start = Layout.offsets.rim + RimPoint.words * i + RimPoint.offsets.position;
      return Array.from(words.subarray(start, start + 3)) as Vec3;
    });
    const points = [...rim, ...range(Math.min(BODY_SAMPLE_COUNT, pointCount)).map((i) => getVec3(positions, i))];
    const projectedArea = (area * sum(range(pointCount).map((i) => Math.max(0.4, -normals[3 * i + 2])))) / pointCount;
    return { points, radius: Math.max(...points.map((point) => Math.hypot(...point))), projectedArea };
  });
}

/** `pose` takes the object's `points` into the scan. Its point count is estimated from `visibleArea`, in square metres. */
export function estimateExtent(
  source: Source,
  points: Vec3[],
  pose: Pose,
  visibleArea: number,
): Pick<Extent, 'points' | 'pixels'> {
  const spacing = source.kind === 'frame' ? pose[11] / source.camera.fx : measureSpacing(source);
  const pixels = source.kind === 'frame' ? measureVisiblePixels(source, points, pose) : null;
  return { points: Math.round(visibleArea / spacing ** 2), pixels };
}

/** The rectangle of those `points` that are not hidden. `m` takes them into the camera's frame. */
function measureVisiblePixels({ width, height, depth, camera }: Frame, points: Vec3[], m: Pose): Extent['pixels'] {
  let [left, top, right, bottom] = [width, height, -1, -1];
  for (const [x, y, z] of points) {
    const distance = m[8] * x + m[9] * y + m[10] * z + m[11];
    const [u, v] = projectRay(
      camera,
      (m[0] * x + m[1] * y + m[2] * z + m[3]) / distance,
      (m[4] * x + m[5] * y + m[6] * z + m[7]) / distance,
    );
    const column = Math.min(width - 1, Math.max(0, Math.round(u)));
    const row = Math.min(height - 1, Math.max(0, Math.round(v)));
    const reading = depth[row * width + column] / camera.depthScale;
    if (!(distance > 0) || (reading > 0 && reading < distance - MIN_OCCLUDER_GAP)) continue;
    left = Math.min(left, column);
    right = Math.max(right, column);
    top = Math.min(top, row);
    bottom = Math.max(bottom, row);
  }
  return right < 0 ? null : [left, top, right - left + 1, bottom - top + 1];
}
