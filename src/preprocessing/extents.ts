// The centroid and bounds of an object, from its points. This is on the host, so that it costs no wait.
import { createVec3, pickTriples, type Vec3 } from '../data/cloud';
import { findValidPixels, unprojectPixels } from '../data/frame';
import { computeFraming, dot } from '../data/framing';
import { computePixelRectangle, type Extent, type PlaneEquation } from '../data/regions';
import { countPoints } from '../data/source';
import { fitBox, translateBox } from '../geometry/box';
import { sampleScatteredIndices } from './measure';
import type { NormalizedView } from './normalize';

const BOX_SAMPLE_COUNT = 1000;
const FRAMING_SAMPLE_COUNT = 128;

export type MeasuredScan = Pick<NormalizedView, 'source' | 'pointWeights' | 'pixels'>;

/** The box and the pixels of a scan that shows one object. */
export function measureObject(scan: MeasuredScan): Pick<Extent, 'box' | 'pixels'> {
  const { source } = scan;
  const members =
    source.kind === 'frame' ? findValidPixels(source) : sampleScatteredIndices(countPoints(source), BOX_SAMPLE_COUNT);
  const { box, pixels } = measureExtent(scan, members, []);
  return { box, pixels: scan.pixels ?? pixels };
}

/** Measures an object. `members` are ascending indices of a cloud's points, or of a frame's pixels. */
export function measureExtent(
  { source, pointWeights }: MeasuredScan,
  members: Uint32Array,
  planes: PlaneEquation[],
): Extent {
  const { origin, viewpoint }: Record<'origin' | 'viewpoint', Vec3> =
    source.kind === 'cloud' ? source : { origin: [0, 0, 0], viewpoint: [0, 0, 0] };
  const positions = source.kind === 'frame' ? unprojectPixels(source, members) : pickTriples(source.positions, members);
  const totals = sumPoints(positions, members, pointWeights);
  const [sample, framed] = [BOX_SAMPLE_COUNT, FRAMING_SAMPLE_COUNT].map((count) =>
    pickTriples(positions, sampleScatteredIndices(members.length, count)),
  );
  const { axes } = computeFraming({ kind: 'cloud', positions: framed, colors: null, origin, viewpoint });
  const localPlanes = planes.map((plane) => plane.with(3, plane[3] + dot(plane, origin)) as PlaneEquation);
  return {
    centroid: createVec3((axis) => origin[axis] + totals[axis] / totals[3]),
    points: Math.round(totals[3]),
    box: translateBox(fitBox(sample, axes, localPlanes), origin),
    pixels: source.kind === 'frame' ? computePixelRectangle(members, source.width) : null,
  };
}

/** The weighted sums of x, y and z, and the sum of the weights. `positions` are those of `members`. */
function sumPoints(positions: Float32Array, members: Uint32Array, weights?: Float32Array): number[] {
  let x = 0;
  let y = 0;
  let z = 0;
  let totalWeight = 0;
  for (let i = 0; i < members.length; i++) {
    const weight = weights ? weights[members[i]] : 1;
    x += weight * positions[3 * i];
    y += weight * positions[3 * i + 1];
    z += weight * positions[3 * i + 2];
    totalWeight += weight;
  }
  return [x, y, z, totalWeight];
}
