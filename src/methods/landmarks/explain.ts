import type { Match } from '../../data/answer';
import type { Cloud } from '../../data/cloud';
import type { ColorFrame } from '../../data/frame';
import { range } from '../../data/lists';
import type { Alignment } from '../../data/pose';
import type { Capture } from '../../data/view';
import { loadDescriptions } from '../../data/view-loader';
import { getBlockSide } from '../../features/landmarks/downsample';
import { type IcpResult, refinePoses } from '../../geometry/alignment/icp';
import { convertToClouds, loadBatch } from '../../geometry/batch';
import { recordGrid } from '../../geometry/grid';
import { estimateNormals } from '../../geometry/normals';
import { createVoxelCache } from '../../geometry/voxels';
import type { Scope } from '../../gpu/scope';
import type { PairExplanation, PairSide, PairsExplanation } from '../explanation';
import { getFrame } from '../frames';
import { alignMatches } from './alignment';
import type { RunContext } from './cache';
import { getLandmarks, LANDMARK_CODECS } from './describe';
import { isConclusive, verifyGeometry } from './geometric-verification';

/** In metres, for the clouds that are shown and their points' errors. */
const VOXEL_SIDE = 0.04;
const SEARCH_RADIUS = 0.08;
const MEASURE_OPTIONS = { inlierDistance: 0.06, colorWeight: 0, iterations: 0, withErrors: true };

const getVoxels = createVoxelCache(VOXEL_SIDE, subsampleFrame);

export async function explainLandmarks(
  context: RunContext,
  query: Capture,
  matches: Match[],
): Promise<PairsExplanation> {
  const pairs = await Array.fromAsync(matches, (match) => explainMatch(context, query, match));
  if (pairs.length > 0) return { kind: 'pairs', query: pairs[0].query, pairs };
  const [cloud] = await convertToClouds(context.scope, [query.source]);
  return { kind: 'pairs', query: { cloud, positions: new Float32Array(), image: getImage(query) }, pairs };
}

async function explainMatch(context: RunContext, query: Capture, match: Match): Promise<PairExplanation> {
  const { view } = match;
  const [upright] = await verifyGeometry(context, [{ query, view, orientation: 'upright' }]);
  const [turned] = isConclusive(upright)
    ? [upright]
    : await verifyGeometry(context, [{ query, view, orientation: 'turned' }]);
  const verification = turned.support > upright.support ? turned : upright;
  const { orientation, landmarkIndices, inliers } = verification;
  await loadDescriptions([query, view], LANDMARK_CODECS[orientation].keys);
  const subject = { capture: query, positions: getLandmarks(query, orientation).positions };
  const [{ alignment }] = match.alignment
    ? [match]
    : await alignMatches(context, [view], subject, [match], new Map([[view, verification]]));
  const clouds = await getVoxels(context.scope, [query, view].map(getFrame));
  const createSide = (capture: Capture, cloud: Cloud): PairSide => {
    const { pixels, positions } = getLandmarks(capture, orientation);
    return { image: getImage(capture), cloud, pixels, positions };
  };
  return {
    query: createSide(query, clouds[0]),
    view: createSide(view, clouds[1]),
    correspondences: range(landmarkIndices.length / 2).map((i) => ({
      query: landmarkIndices[2 * i],
      view: landmarkIndices[2 * i + 1],
      inlier: inliers.includes(i),
    })),
    fit: alignment ? await measureErrors(context.scope, clouds, alignment) : null,
  };
}

async function measureErrors(scope: Scope, clouds: Cloud[], alignment: Alignment): Promise<IcpResult> {
  const grid = recordGrid(scope, loadBatch(scope, clouds), SEARCH_RADIUS);
  const trial = { query: 0, view: 1, pose: alignment.pose };
  const [fit] = await refinePoses(scope, grid, estimateNormals(scope, grid), [trial], MEASURE_OPTIONS);
  return { ...fit, ...alignment };
}

function getImage(capture: Capture): PairSide['image'] {
  const { width, height, colors } = getFrame(capture);
  return { width, height, colors };
}

/** Keeps one pixel of each block. */
function subsampleFrame(frame: ColorFrame): ColorFrame {
  const step = getBlockSide(frame.depth.length);
  const [width, height] = [frame.width, frame.height].map((pixels) => Math.ceil(pixels / step));
  const [colors, depth] = [new Uint8Array(3 * width * height), new Uint16Array(width * height)];
  for (let i = 0; i < depth.length; i++) {
    const pixel = step * (Math.floor(i / width) * frame.width + (i % width));
    for (let channel = 0; channel < 3; channel++) colors[3 * i + channel] = frame.colors[3 * pixel + channel];
    if (frame.mask?.[pixel] !== 0) depth[i] = frame.depth[pixel];
  }
  const { fx, fy, cx, cy } = frame.camera;
  const camera = { ...frame.camera, fx: fx / step, fy: fy / step, cx: cx / step, cy: cy / step };
  return { kind: 'frame', width, height, colors, depth, mask: null, camera };
}
