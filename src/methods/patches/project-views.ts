import projectViewKernel, {
  CONFIRMED,
  CONTRADICTED,
  DISCOLORED,
  HIDDEN,
  ProjectedPoint,
  UNDECIDED,
} from '#shaders/verification/project_view.wgsl';
import { Surfel } from '#shaders/verification/surfel.wgsl';
import type { Evidence, Match } from '../../data/answer';
import { createVec3 } from '../../data/cloud';
import { computeQuantile, range, sampleIndices } from '../../data/lists';
import { applyOrigins, composePoses, invertPose, type Pose } from '../../data/pose';
import type { PixelRectangle } from '../../data/regions';
import { getOrigin, type Source } from '../../data/source';
import type { Capture, View } from '../../data/view';
import type { Scope } from '../../gpu/scope';
import type { RangeImage } from '../../verification/range-image';
import { measureHypotheses, uploadStarts, uploadTemplates } from '../../verification/stages';
import type { PointState, ProjectedView, Projection } from '../projection';
import { findHypotheses } from './hypotheses';
import { ensureTemplates, getTemplates, renderScan, uploadScans } from './templates';
import { createEvidence } from './verdict';

const STATES: Record<number, PointState> = {
  [CONFIRMED]: 'confirmed',
  [DISCOLORED]: 'discolored',
  [HIDDEN]: 'hidden',
  [CONTRADICTED]: 'contradicted',
  [UNDECIDED]: 'undecided',
};
/** More would only overlap on a screen. */
const MAX_POINT_COUNT = 8000;
/** Around the views, as a fraction of their larger side. */
const MARGIN = 0.2;

/** Projects each match into `scene`, or else into `query`. A match without a pose is first aligned with `query`. */
export async function projectViews(
  scope: Scope,
  query: Capture,
  matches: Match[],
  scene?: Source,
): Promise<Projection> {
  const views = matches.map(({ view }) => view);
  await ensureTemplates(scope, views);
  const [cutOut] = uploadScans(scope, [query.source]);
  const poses = await Array.fromAsync(matches, async ({ view, alignment }): Promise<Pose | undefined> => {
    const task = { scan: cutOut, views: [view], getNoveltyScore: () => 0 };
    return alignment?.pose ?? (await findHypotheses(scope, { ...task, kind: 'cutOut' })).hypotheses[0]?.viewPose;
  });
  const scan = scene ? uploadScans(scope, [scene])[0] : cutOut;
  const candidates = await Array.fromAsync(renderScan(scope, scan, scene ? 'scene' : 'cutOut'), async (image) => {
    const projected = await Promise.all(
      views.map((view, i) => (poses[i] ? projectView(scope, image, scan.source, view, poses[i]) : null)),
    );
    return { image, projected, confirmed: projected[0]?.evidence?.confirmed ?? 0 };
  });
  // A scan of all sides has an image of each.
  const [{ image, projected }] = candidates.sort((a, b) => b.confirmed - a.confirmed);
  const region = findRegion(image, projected);
  for (const point of projected.flatMap((view) => view?.points ?? [])) {
    point.x -= region[0];
    point.y -= region[1];
  }
  return { image: await readRegion(scope, image, region), views: projected };
}

async function projectView(
  scope: Scope,
  image: RangeImage,
  scan: Source,
  view: View,
  pose: Pose,
): Promise<ProjectedView> {
  const [viewShift, scanShift] = [view.source, scan].map((source) => createVec3((axis) => -getOrigin(source)[axis]));
  const viewToCamera = composePoses(image.camera.pose, applyOrigins(pose, viewShift, scanShift));
  const sides = renderScan(scope, uploadScans(scope, [view.source])[0], 'view');
  const [evidence, ...groups] = await Promise.all([
    measureEvidence(scope, image, view, viewToCamera),
    ...sides.map((side) => projectSide(scope, image, side, viewToCamera)),
  ]);
  const all = groups.flat();
  const kept = sampleIndices(all.length, MAX_POINT_COUNT).map((i) => all[i]);
  const depth = computeQuantile([1, ...kept.map((point) => point.depth)], 0.5);
  const thinning = Math.sqrt(all.length / (kept.length || 1));
  return {
    pose,
    points: kept.sort((a, b) => b.depth - a.depth).map(({ depth, ...point }) => point),
    spacing: (thinning * sides[0].camera.pixelSide * image.camera.focal) / depth,
    evidence,
  };
}

async function projectSide(scope: Scope, image: RangeImage, side: RangeImage, viewToCamera: Pose) {
  const { seeds: viewSeeds, surfels: viewSurfels, seedCount: pixelCount } = side.args;
  const viewPose = scope.upload(Float32Array.from(composePoses(viewToCamera, invertPose(side.camera.pose))));
  const projected = scope.createBuffer(ProjectedPoint.words * pixelCount);
  const colorWeight = Number(image.hasColor && side.hasColor);
  const args = { ...image.args, colorWeight, viewPose, viewSeeds, viewSurfels, pixelCount, projected };
  scope.dispatch(projectViewKernel, args, { threads: pixelCount });
  const floats = await scope.readFloats(projected, ProjectedPoint.words * pixelCount);
  const bytes = new Uint8Array(floats.buffer, floats.byteOffset, floats.byteLength);
  return range(pixelCount).flatMap((pixel) => {
    const start = ProjectedPoint.words * pixel;
    const [red, green, blue, state] = bytes.subarray(4 * (start + ProjectedPoint.offsets.colorAndState));
    if (state === 0) return [];
    const [x, y, depth] = floats.subarray(start);
    return { x, y, depth, state: STATES[state], color: (red << 16) | (green << 8) | blue };
  });
}

/** Of the view's template that the scan confirms most. */
async function measureEvidence(
  scope: Scope,
  image: RangeImage,
  view: View,
  viewToCamera: Pose,
): Promise<Evidence | null> {
  const templates = getTemplates(view);
  if (templates.length === 0) return null;
  const poses = templates.map(({ pose }) => [composePoses(viewToCamera, invertPose(pose))]);
  const options = { keptCount: 1, fanIn: 1, minScore: 0, posesOnly: true };
  const measured = await measureHypotheses(
    scope,
    image,
    uploadTemplates(scope, templates),
    uploadStarts(scope, poses, 1),
    options,
  );
  const [best] = measured.sort((a, b) => b.confirmed - a.confirmed);
  return best ? createEvidence(best, image.hasColor && templates[0].hasColor) : null;
}

/** A square around the points that lie in the image. With none, the whole image. */
function findRegion({ camera }: RangeImage, views: (ProjectedView | null)[]): PixelRectangle {
  const { width, height } = camera;
  const points = views
    .flatMap((view) => view?.points ?? [])
    .filter(({ x, y }) => x >= 0 && y >= 0 && x < width && y < height);
  if (points.length === 0) return [0, 0, width, height];
  const limits = (['x', 'y'] as const).map((axis) => {
    const values = points.map((point) => point[axis]);
    return [Math.min(...values), Math.max(...values)];
  });
  const side = Math.ceil((1 + 2 * MARGIN) * Math.max(...limits.map(([low, high]) => high - low + 1)));
  const [left, top] = limits.map(([low, high]) => Math.round((low + high - side) / 2));
  return [left, top, side, side];
}

/** A scan without colour is shaded by its normals. */
async function readRegion(scope: Scope, image: RangeImage, region: PixelRectangle): Promise<Projection['image']> {
  const [left, top, width, height] = region;
  const { camera, hasColor, args } = image;
  const surfels = await scope.readWords(args.surfels, Surfel.words * camera.width * camera.height);
  const rgba = new Uint32Array(width * height).map((_, pixel) => {
    const [x, y] = [left + (pixel % width), top + Math.floor(pixel / width)];
    const start = Surfel.words * (y * camera.width + x);
    const color = x >= 0 && x < camera.width ? surfels[start + Surfel.offsets.color] : 0;
    if (!color) return 0;
    const shade = 60 + 1.4 * Math.abs((surfels[start + Surfel.offsets.normal] << 8) >> 24);
    return 0xff000000 | (hasColor ? color : 0x010101 * Math.round(shade));
  });
  return { width, height, rgba: new Uint8ClampedArray(rgba.buffer) };
}
