// From its sensor, a single view has one surface in each pixel, and each object fills its own shadow. From elsewhere,
// surfaces overlap and shadows open. This holds after any resampling.
import { type Cloud, createVec3, pickTriples, type Vec3 } from '../data/cloud';
import { range } from '../data/lists';
import { listDirections, renderDepthBuffer } from './depth-buffer';
import { type CloudMeasurements, sampleScatteredIndices } from './measure';

const SAMPLE_COUNT = 12_000;
/** In spacings of the sample. Smaller pixels would be empty by chance. */
const PIXEL_SIDE = 2.2;
/** In pixel sides. A surface at a grazing angle is this deep within one pixel. */
const DEPTH_TOLERANCE = 3;
/** In sizes of the cloud. */
const DISTANCES = [0.5, 1.1];
const DIRECTIONS = listDirections(120);
const START_COUNT = 5;
/** In distances from the cloud's centre. */
const STEPS = [0.25, 0.12, 0.06];
/** The cost of hiding all points, relative to that of one empty neighbour for each pixel. */
const HIDDEN_WEIGHT = 2;
/** Even from the sensor, pixels on an outline hold points of two surfaces. */
const MAX_HIDDEN_FRACTION = 0.12;

interface SingleViewFit {
  viewpoint: Vec3;
  /** Lower is better. */
  cost: number;
  /** The fraction of points that are occluded or outside the image. */
  hiddenFraction: number;
}

/** The position from which a scene looks most like one depth image. Undefined if none sees nearly all of it. */
export function fitSingleView(cloud: Cloud, { centre, size, spacing }: CloudMeasurements): Vec3 | undefined {
  const { positions } = cloud;
  const sample = pickTriples(positions, sampleScatteredIndices(positions.length / 3, SAMPLE_COUNT));
  const pixelSide = PIXEL_SIDE * spacing * Math.sqrt(positions.length / sample.length);
  const evaluate = (viewpoint: Vec3): SingleViewFit => evaluateImage(sample, viewpoint, centre, pixelSide);
  const refine = (start: SingleViewFit): SingleViewFit => {
    let best = start;
    for (const step of STEPS)
      for (let previous: SingleViewFit | undefined, round = 0; previous !== best && round < 5; round++) {
        previous = best;
        const length = step * Math.hypot(...createVec3((axis) => best.viewpoint[axis] - centre[axis]));
        for (const i of range(6)) {
          const moved = evaluate(
            createVec3((axis) => best.viewpoint[axis] + (axis === i % 3 ? (i < 3 ? length : -length) : 0)),
          );
          if (moved.cost < best.cost) best = moved;
        }
      }
    return best;
  };
  const compareCosts = (a: SingleViewFit, b: SingleViewFit): number => a.cost - b.cost;
  const starts = DIRECTIONS.map(
    (direction) =>
      DISTANCES.map((distance) =>
        evaluate(createVec3((axis) => centre[axis] + distance * size * direction[axis])),
      ).sort(compareCosts)[0],
  );
  const [best] = starts.sort(compareCosts).slice(0, START_COUNT).map(refine).sort(compareCosts);
  return best.hiddenFraction <= MAX_HIDDEN_FRACTION ? best.viewpoint : undefined;
}

function evaluateImage(points: Float32Array, viewpoint: Vec3, target: Vec3, pixelSide: number): SingleViewFit {
  const { pixels, occlusionDepths, nearest, width } = renderDepthBuffer(points, viewpoint, target, pixelSide);
  const distance = Math.hypot(...createVec3((axis) => viewpoint[axis] - target[axis]));
  let [hiddenCount, pixelCount, edgeCount] = [0, 0, 0];
  for (let i = 0; i < pixels.length; i++) {
    const pixel = pixels[i];
    if (pixel < 0 || occlusionDepths[i] > (DEPTH_TOLERANCE * pixelSide * nearest[pixel]) / distance) hiddenCount++;
    if (occlusionDepths[i] > 0) continue;
    pixelCount++;
    for (const step of [-1, 1, -width, width]) if (nearest[pixel + step] === Number.POSITIVE_INFINITY) edgeCount++;
  }
  const hiddenFraction = hiddenCount / pixels.length;
  return { viewpoint, hiddenFraction, cost: HIDDEN_WEIGHT * hiddenFraction + edgeCount / Math.max(1, pixelCount) };
}
