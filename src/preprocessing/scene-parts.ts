// Turns a scene that no known sensor position sees whole into single views of the regions where objects stand.
import { type Cloud, createVec3, pickPoints, pickTriples, type Vec3 } from '../data/cloud';
import { computeSquaredDistance, dot, getVec3, normalizeVec3 } from '../data/framing';
import { MAX_UNTHINNED_POINTS } from '../data/limits';
import { findIndices, range, sampleIndices, sum } from '../data/lists';
import { computeViewCosine, listDirections, renderDepthBuffer } from './depth-buffer';
import { measureCloud, sampleScatteredIndices } from './measure';
import { triangulateSensor } from './sensor';
import { computeCentroid, computePlaneDistance, findSceneStructure, type SceneStructure } from './supports';
import { VoxelIndex } from './voxel-index';

export const MAX_PART_COUNT = 16;
const MAX_VIEWS_PER_REGION = 3;
/** In metres, as are all lengths here. The centres of a region's objects lie this near to its own. */
const REGION_RADIUS = 0.5;
/** Also holds the whole of an object of 50 cm at the region's border. */
const PART_RADIUS = 0.8;
const VIEW_DISTANCE = 1;
/** The upper side of a support is the one that has more of the objects within this distance. */
const CONTACT_DISTANCE = 0.1;
/** The sines of the lowest and highest elevation above the support. From higher up, objects show only their tops. */
const ELEVATION = { min: 0.17, max: 0.9 };
const DIRECTIONS = listDirections(300);
/** Viewpoints are compared on one point per voxel, in pixels that leave no holes between them. */
const COARSE = { voxelSide: 0.012, pixelSide: 0.016, tolerance: 0.035 };
/** Removes the far sides of objects, but not surfaces that are seen at a grazing angle. */
const FINE = { pixelSide: 0.006, tolerance: 0.025 };
/** The weight of a pixel in which an object occludes other points. A single view has none from its sensor. */
const OCCLUDING_PIXEL_WEIGHT = 0.25;
/** A further view must reveal this fraction of a region's objects. */
const MIN_REVEALED_FRACTION = 0.15;
/** A presumed sensor must see this fraction of the objects, and reach this fraction of the best viewpoint's score. */
const MIN_SENSOR_FRACTION = 0.75;

export interface ScenePart {
  /** The indices of the scene's points that `viewpoint` sees, ascending. */
  points: Uint32Array;
  /** Relative to the scene's origin, as is `centre`. */
  viewpoint: Vec3;
  centre: Vec3;
  /** An object whose centroid is farther from `centre` may be truncated, and belongs to another part. */
  radius: number;
}

interface Region {
  centre: Vec3;
  /** The voxels of its objects. */
  voxels: number[];
}

/** A region, reduced for comparing viewpoints. */
interface RegionSample {
  centre: Vec3;
  /** The indices of all the scene's points within `PART_RADIUS`. */
  points: Uint32Array;
  /** Those of them that belong to objects. */
  objectPoints: Uint32Array;
  /** x, y, z of one point per coarse voxel. The first `objectPointCount` belong to objects. */
  positions: Float32Array;
  objectPointCount: number;
  /** Points away from the supports. Undefined if the objects touch none. */
  up?: Vec3;
}

interface SceneRegions {
  /** Whether `viewpoint` sees the main region from above its support, and about as well as any other viewpoint. */
  isGoodViewpoint(viewpoint: Vec3): boolean;
  /** The cosine of the angle between `viewpoint` and the main region's best viewpoint. */
  computeAgreement(viewpoint: Vec3): number;
  /** At most `MAX_PART_COUNT`. Each region's first view comes before any second, in the order of their point counts. */
  listParts(): ScenePart[];
}

/** The regions of a cloud in metres. Undefined if it has no support with objects on it. */
export function findSceneRegions(cloud: Cloud): SceneRegions | undefined {
  const structure = findSceneStructure(cloud.positions);
  const [first, ...others] = structure.supports.length > 0 ? groupClusters(structure) : [];
  if (!first) return undefined;
  const listViews = (region: Region) => {
    const sample = sampleRegion(cloud, structure, region);
    return selectViewpoints(cloud, sample).map((viewpoint, rank) => ({ sample, viewpoint, rank }));
  };
  const mainViews = listViews(first);
  const [{ sample, viewpoint: best }] = mainViews;
  return {
    isGoodViewpoint: (viewpoint) => isComparableViewpoint(sample, viewpoint, best),
    computeAgreement: (viewpoint) => computeViewCosine(viewpoint, best, sample.centre),
    listParts: () =>
      [...mainViews, ...others.flatMap(listViews)]
        .sort((a, b) => a.rank - b.rank)
        .slice(0, MAX_PART_COUNT)
        .map(({ sample, viewpoint }) => createPart(cloud, sample, viewpoint)),
  };
}

/** Covers the objects with balls, greedily by their point counts. */
function groupClusters({ clusters: objects, means, pointCounts }: SceneStructure): Region[] {
  // Objects that touch may form a row of any length, so they are assigned in cubes that fit a region.
  const cubes = new VoxelIndex(REGION_RADIUS / 2);
  let clusters = objects
    .flatMap((voxels) => [...Map.groupBy(voxels, (voxel) => cubes.insert(...getVec3(means, voxel))).values()])
    .map((voxels) => ({
      voxels,
      centre: computeCentroid(means, voxels),
      weight: sum(voxels.map((voxel) => pointCounts[voxel])),
    }))
    .sort((a, b) => b.weight - a.weight);
  const regions: Region[] = [];
  while (clusters.length > 0 && regions.length < MAX_PART_COUNT) {
    let { centre } = clusters[0];
    let members = [clusters[0]];
    // Mean shift. Some member always lies within the radius of the members' mean.
    for (const _ of range(4)) {
      members = clusters.filter((cluster) => computeSquaredDistance(cluster.centre, centre) <= REGION_RADIUS ** 2);
      centre = computeCentroid(
        means,
        members.flatMap(({ voxels }) => voxels),
      );
    }
    regions.push({ centre, voxels: members.flatMap(({ voxels }) => voxels) });
    const assigned = new Set(members);
    clusters = clusters.filter((cluster) => !assigned.has(cluster));
  }
  return regions;
}

function sampleRegion({ positions }: Cloud, structure: SceneStructure, region: Region): RegionSample {
  const { centre } = region;
  const points = findPointsInBall(positions, centre, PART_RADIUS);
  const objectVoxels = new Set(region.voxels);
  const cells = new VoxelIndex(COARSE.voxelSide);
  const [objectPoints, objects, others]: number[][] = [[], [], []];
  for (const point of points) {
    const x = positions[3 * point];
    const y = positions[3 * point + 1];
    const z = positions[3 * point + 2];
    const isObject = objectVoxels.has(structure.index.find(x, y, z));
    if (isObject) objectPoints.push(point);
    const cellCount = cells.count;
    if (cells.insert(x, y, z) === cellCount) (isObject ? objects : others).push(point);
  }
  return {
    centre,
    points,
    objectPoints: Uint32Array.from(objectPoints),
    positions: pickTriples(positions, Uint32Array.from([...objects, ...others])),
    objectPointCount: objects.length,
    up: computeUpDirection(structure, region),
  };
}

/** The indices of the points within `radius` of `centre`. */
function findPointsInBall(positions: Float32Array, [x, y, z]: Vec3, radius: number): Uint32Array {
  return findIndices(
    positions.length / 3,
    (i) =>
      (positions[3 * i] - x) ** 2 + (positions[3 * i + 1] - y) ** 2 + (positions[3 * i + 2] - z) ** 2 < radius ** 2,
  );
}

/** The mean normal of the supports, each weighted by its area in the region and by the objects that stand on it. */
function computeUpDirection(
  { supports, means, pointCounts }: SceneStructure,
  { centre, voxels }: Region,
): Vec3 | undefined {
  const weights = supports.map((support) => {
    const sample = sampleIndices(support.voxels.length, 500).map((i) => getVec3(means, support.voxels[i]));
    const nearCount = sample.filter((point) => computeSquaredDistance(point, centre) < REGION_RADIUS ** 2).length;
    if (nearCount === 0) return 0;
    // Weighting by height discounts the underside of a thin board.
    const heights = voxels.map((voxel) => computePlaneDistance(support, means, voxel));
    const moment = sum(
      heights.map((height, i) => (Math.abs(height) < CONTACT_DISTANCE ? height * pointCounts[voxels[i]] : 0)),
    );
    return (moment * nearCount * support.voxels.length) / sample.length;
  });
  const total = createVec3((axis) => sum(supports.map(({ normal }, i) => weights[i] && weights[i] * normal[axis])));
  return dot(total, total) > 0 ? normalizeVec3(total) : undefined;
}

/** The real sensor's position or else the best viewpoint, and then others for what remains occluded. */
function selectViewpoints(cloud: Cloud, sample: RegionSample): Vec3[] {
  const { centre, up, objectPointCount } = sample;
  const candidates = DIRECTIONS.filter(
    (direction) => !up || (dot(direction, up) > ELEVATION.min && dot(direction, up) < ELEVATION.max),
  ).map((direction) => createVec3((axis) => centre[axis] + VIEW_DISTANCE * direction[axis]));
  const objects = pickPoints(cloud, sample.objectPoints);
  const sensor = triangulateSensor(objects, measureCloud(objects));
  const isSeen = new Uint8Array(objectPointCount);
  const viewpoints: Vec3[] = [];
  let unseenCount = objectPointCount;
  do {
    const { viewpoint, revealed } = (sensor && viewpoints.length === 0 ? [sensor] : candidates)
      .map((viewpoint) => ({ viewpoint, ...evaluateViewpoint(sample, viewpoint, isSeen) }))
      .reduce((a, b) => (b.score > a.score ? b : a));
    if (viewpoints.length > 0 && revealed.length < MIN_REVEALED_FRACTION * objectPointCount) break;
    viewpoints.push(viewpoint);
    for (const point of revealed) isSeen[point] = 1;
    unseenCount -= revealed.length;
  } while (viewpoints.length < MAX_VIEWS_PER_REGION && unseenCount > MIN_REVEALED_FRACTION * objectPointCount);
  return viewpoints;
}

/** The points of objects that are visible from `viewpoint` and not yet seen, and as `score` their projected area. */
function evaluateViewpoint(
  { positions, objectPointCount, centre }: RegionSample,
  viewpoint: Vec3,
  isSeen?: Uint8Array,
) {
  const { pixels, occlusionDepths, nearest } = renderDepthBuffer(positions, viewpoint, centre, COARSE.pixelSide);
  const isOccluding = new Uint8Array(nearest.length);
  for (let i = 0; i < pixels.length; i++)
    if (pixels[i] >= 0 && occlusionDepths[i] > COARSE.tolerance) isOccluding[pixels[i]] = 1;
  const revealed = findIndices(objectPointCount, (i) => !isSeen?.[i] && occlusionDepths[i] <= COARSE.tolerance);
  let score = 0;
  for (const i of revealed) if (occlusionDepths[i] === 0) score += isOccluding[pixels[i]] ? OCCLUDING_PIXEL_WEIGHT : 1;
  return { revealed, score };
}

function isComparableViewpoint(sample: RegionSample, viewpoint: Vec3, best: Vec3): boolean {
  if (sample.up && dot(sample.up, viewpoint) <= dot(sample.up, sample.centre)) return false;
  const { score, revealed } = evaluateViewpoint(sample, viewpoint);
  const minScore = MIN_SENSOR_FRACTION * evaluateViewpoint(sample, best).score;
  return score >= minScore && revealed.length >= MIN_SENSOR_FRACTION * sample.objectPointCount;
}

function createPart({ positions }: Cloud, { centre, points }: RegionSample, viewpoint: Vec3): ScenePart {
  const { pixels, occlusionDepths, nearest, width } = renderDepthBuffer(
    pickTriples(positions, points),
    viewpoint,
    centre,
    FINE.pixelSide,
  );
  // A pixel on an outline holds visible points of both surfaces, and the farther one continues in an adjacent pixel.
  const steps = [0, -1, 1, -width, width];
  const isVisible = (i: number): boolean =>
    steps.some(
      (step) => Math.abs(nearest[pixels[i]] + occlusionDepths[i] - nearest[pixels[i] + step]) <= FINE.tolerance,
    );
  const visible = points.filter((_, i) => pixels[i] >= 0 && isVisible(i));
  const sampled = sampleScatteredIndices(visible.length, MAX_UNTHINNED_POINTS).map((i) => visible[i]);
  return { points: sampled, viewpoint, centre, radius: (REGION_RADIUS + PART_RADIUS) / 2 };
}
