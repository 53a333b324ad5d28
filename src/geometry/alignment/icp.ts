import brightnessKernel from '#shaders/geometry/alignment/brightness.wgsl';
import gradientsKernel from '#shaders/geometry/alignment/brightness_gradients.wgsl';
import findNearest from '#shaders/geometry/alignment/find_nearest.wgsl';
import measureFit, { Fit } from '#shaders/geometry/alignment/measure_fit.wgsl';
import refinePose from '#shaders/geometry/alignment/refine_pose.wgsl';
import { Trial } from '#shaders/geometry/alignment/trial.wgsl';
import { packByWeight } from '../../data/lists';
import type { Alignment, Pose } from '../../data/pose';
import type { Scope } from '../../gpu/scope';
import type { Batch } from '../batch';
import type { Grid } from '../grid';

/** The nearest-point indices of one pass fit a default binding. */
const PASS_POINTS = 2 ** 24;

/** Two clouds of a batch, and a pose to start from that takes the view's positions near the query's. */
export interface IcpProblem {
  query: number;
  view: number;
  pose: Pose;
}

export interface IcpOptions {
  /** A query point is covered if the view has a point this near. Between the clouds' spacing and the grid's radius. */
  inlierDistance: number;
  /** At 1, an e-fold change of brightness counts as much as the grid's radius. At 0, colour is ignored. */
  colorWeight: number;
  /** With 0, the given poses are only measured. */
  iterations?: number;
  /** How many of the query's points are used to refine the pose. All of them are used to measure the fit. */
  samples?: number;
  withErrors?: boolean;
}

export interface IcpResult extends Alignment {
  /** The deviation of the covered points' log brightness from the view's, after removing their mean difference. 0 if colour is ignored. */
  colorResidual: number;
  /** On request, each query point's distance from the view's surface: infinite where it is not covered. */
  errors?: Float32Array;
}

/** A grid with its points' normals, and their brightness if colour is used. */
export interface IcpSurface {
  grid: Grid;
  normals: GPUBuffer;
  gradients: GPUBuffer;
}

/** ICP's results on the GPU. Each trial has a row of `fits`, and `stride` values of `errors`. */
export interface IcpBuffers {
  fits: GPUBuffer;
  errors: GPUBuffer;
  stride: number;
}

/** Coloured point-to-plane ICP. Nearest points are searched within the grid's radius, which bounds the initial error. */
export async function refinePoses(
  scope: Scope,
  grid: Grid,
  normals: GPUBuffer,
  trials: readonly IcpProblem[],
  options: IcpOptions,
): Promise<IcpResult[]> {
  const surface = prepareSurface(scope, grid, normals, options);
  const getQueryCounts = (pass: readonly IcpProblem[]): number[] => pass.map(({ query }) => grid.batch.counts[query]);
  const stride = roundUpToWorkgroups(getQueryCounts(trials).reduce((a, b) => Math.max(a, b), 1));
  const fits = await Array.fromAsync(
    packByWeight(trials, () => stride, PASS_POINTS),
    (pass) =>
      scope.runNested((inner) => {
        const results = recordIcp(inner, surface, uploadTrials(inner, grid.batch, pass), getQueryCounts(pass), options);
        return readFits(inner, results, getQueryCounts(pass), options.withErrors);
      }),
  );
  return fits.flat();
}

function prepareSurface(scope: Scope, grid: Grid, normals: GPUBuffer, options: IcpOptions): IcpSurface {
  const { length } = grid.batch;
  const gradients = scope.createBuffer(4 * length);
  if (options.colorWeight > 0) {
    const args = { ...grid.args, normals, gradients, brightnesses: scope.createBuffer(length) };
    scope.dispatch(brightnessKernel, args, { threads: length });
    scope.dispatch(gradientsKernel, args, { threads: length, cost: 40 * grid.candidates });
  }
  return { grid, normals, gradients };
}

function uploadTrials(scope: Scope, { starts, counts }: Batch, trials: readonly IcpProblem[]): GPUBuffer {
  const packed = new Uint32Array(Trial.words * trials.length);
  for (const [t, { query, view, pose }] of trials.entries()) {
    new Float32Array(packed.buffer).set(pose, Trial.words * t);
    // An empty view has no tile to search.
    packed.set(
      [starts[query], counts[view] > 0 ? counts[query] : 0, starts[view]],
      Trial.words * t + Trial.offsets.queryStart,
    );
  }
  return scope.upload(packed);
}

/** Refines `trials` in place, without a wait. `queryCounts` has the size of each trial's query. */
function recordIcp(
  scope: Scope,
  { grid, ...surface }: IcpSurface,
  trials: GPUBuffer,
  queryCounts: number[],
  { inlierDistance, colorWeight, iterations = 20, samples = 512 }: IcpOptions,
): IcpBuffers {
  const { radius } = grid.args;
  const trialCount = queryCounts.length;
  const stride = roundUpToWorkgroups(queryCounts.reduce((a, b) => Math.max(a, b), 1));
  const args = {
    ...grid.args,
    ...surface,
    trials,
    nearest: scope.createBuffer(stride * trialCount),
    errors: scope.createBuffer(stride * trialCount),
    fits: scope.createBuffer(Fit.words * trialCount),
    colorLength: colorWeight * radius,
    inlierDistance,
  };
  const findPairs = (sampleCount: number): void =>
    scope.dispatch(
      findNearest,
      { ...args, sampleCount },
      { threads: sampleCount * trialCount, cost: 20 * grid.candidates },
    );

  const sampleCount = Math.min(stride, roundUpToWorkgroups(samples));
  for (let iteration = 1; iteration <= iterations; iteration++) {
    // The scale decreases, so that distant points contribute at first and are outliers at the end.
    const robustScale = radius * (inlierDistance / 2 / radius) ** Math.min(1, (1.5 * iteration) / iterations);
    findPairs(sampleCount);
    scope.dispatch(refinePose, { ...args, sampleCount, robustScale }, { groups: trialCount, cost: 30 * sampleCount });
  }
  findPairs(stride);
  scope.dispatch(measureFit, { ...args, sampleCount: stride }, { groups: trialCount, cost: 10 * stride });

  return { fits: args.fits, errors: args.errors, stride };
}

async function readFits(
  scope: Scope,
  { stride, ...buffers }: IcpBuffers,
  queryCounts: number[],
  withErrors = false,
): Promise<IcpResult[]> {
  const [fits, errors] = await Promise.all([
    scope.readFloats(buffers.fits, Fit.words * queryCounts.length),
    withErrors && scope.readFloats(buffers.errors, stride * queryCounts.length),
  ]);
  return queryCounts.map((count, t) => {
    const [inlierCount, ...sums] = fits.subarray(Fit.words * t + Fit.offsets.sums, Fit.words * (t + 1));
    const [squaredError, difference, squaredDifference] = sums.map((total) => total / Math.max(1, inlierCount));
    const getError = (point: number): number =>
      errors && inlierCount > 0 && errors[stride * t + point] >= 0 ? errors[stride * t + point] : Infinity;
    return {
      pose: [...fits.subarray(Fit.words * t, Fit.words * t + Fit.offsets.sums)],
      overlap: inlierCount / Math.max(1, count),
      residual: Math.sqrt(squaredError),
      colorResidual: Math.sqrt(Math.max(0, squaredDifference - difference ** 2)),
      ...(errors && { errors: new Float32Array(count).map((_, point) => getError(point)) }),
    };
  });
}

function roundUpToWorkgroups(count: number): number {
  return findNearest.workgroupSize * Math.ceil(count / findNearest.workgroupSize);
}
