// A depth camera puts each point on the ray of its pixel, and its noise along that ray. So for a point p between the
// points a and b of two opposite pixels, a + b − 2p is parallel to the ray. These rays meet at the sensor in any frame.
import { type Cloud, createVec3, type Vec3 } from '../data/cloud';
import { computeSquaredDistance, computeSquaredDistanceTo, dot, getVec3 } from '../data/framing';
import { range } from '../data/lists';
import { type CloudMeasurements, sampleScatteredIndices } from './measure';
import { VoxelIndex } from './voxel-index';

const NEIGHBOUR_COUNT = 12;
/** In point spacings. */
const SEARCH_RADIUS = 3;
/**
 * `tolerance` is in radians, and `minSupport` is the fraction of probes whose rays must meet, several times what chance
 * gives. The rays of neighbouring pixels differ by about 0.002, and rounding to 0.1 mm turns a ray by about 0.04.
 */
const PASSES = [
  { probeCount: 48, tolerance: 0.01, minSupport: 0.2 },
  { probeCount: 192, tolerance: 0.06, minSupport: 0.15 },
];
/** On a grid, this fraction of the probes have a direction in common, within `tolerance` radians. */
const GRID = { minFraction: 0.3, tolerance: 0.002 };
const MAX_HYPOTHESIS_COUNT = 1000;

/** A point, with x, y, z of the unit vectors that may be its ray. */
interface Probe {
  position: Vec3;
  directions: number[];
}

/**
 * The position of the depth camera that recorded a cloud: `cloud.viewpoint` itself if that is right. Undefined if the
 * cloud has lost its pixel grid, as by voxel averaging or fusion. `allowRounding` adds a slower and less certain
 * search, for coordinates that were rounded to 0.1 mm.
 */
export function triangulateSensor(
  cloud: Cloud,
  { centre, spacing }: CloudMeasurements,
  allowRounding = true,
): Vec3 | undefined {
  if (!(spacing > 0)) return undefined;
  for (const { probeCount, tolerance, minSupport } of PASSES.slice(0, allowRounding ? 2 : 1)) {
    const probes = createProbes(cloud.positions, spacing, probeCount);
    if (tolerance > PASSES[0].tolerance && isOnGrid(probes)) break;
    // Parallel rays support a position and its reflection alike.
    const computeSupport = (position: Vec3, threshold: number): number => {
      const reflection = createVec3((axis) => 2 * centre[axis] - position[axis]);
      const support = countRays(probes, position, tolerance) / probeCount;
      return support > threshold ? support - countRays(probes, reflection, tolerance) / probeCount : 0;
    };
    if (computeSupport(cloud.viewpoint, minSupport) > minSupport) return cloud.viewpoint;
    const half = probes.length >> 1;
    const hypotheses = range(half)
      .values()
      .flatMap((i) => intersectRays(probes[i], probes[i + half], tolerance));
    let best: { position?: Vec3; support: number } = { support: minSupport };
    for (const position of hypotheses.take(MAX_HYPOTHESIS_COUNT)) {
      const support = computeSupport(position, best.support);
      if (support > best.support) best = { position, support };
    }
    if (best.position) return best.position;
  }
  return undefined;
}

function createProbes(positions: Float32Array, spacing: number, count: number): Probe[] {
  const centres = [...sampleScatteredIndices(positions.length / 3, count)].map((i) => getVec3(positions, i));
  const radius = SEARCH_RADIUS * spacing;
  // The cells at the corners of a cube of their own side cover that cube.
  const cells = new VoxelIndex(2 * radius);
  const probeCells = centres.map((centre) =>
    range(8).map((corner) =>
      cells.insert(...createVec3((axis) => centre[axis] + ((corner >> axis) & 1 ? radius : -radius))),
    ),
  );
  const cellPoints = range(cells.count).map((): number[] => []);
  for (let i = 0; i < positions.length; i += 3) {
    const cell = cells.find(positions[i], positions[i + 1], positions[i + 2]);
    if (cell >= 0) cellPoints[cell].push(i / 3);
  }
  return centres.map((position, probe) => {
    const candidates = probeCells[probe].map((cell) => cellPoints[cell]);
    return { position, directions: listDirections(findNeighbours(positions, candidates, position, radius), spacing) };
  });
}

/** The offsets of the nearest `candidates` within `radius` of `centre`, nearest first, without the point itself. */
function findNeighbours(positions: Float32Array, candidates: number[][], centre: Vec3, radius: number): Vec3[] {
  const [x, y, z] = centre;
  const nearest: number[] = [];
  const squares: number[] = [];
  for (const points of candidates)
    for (const point of points) {
      const square = computeSquaredDistanceTo(positions, point, x, y, z);
      if (square >= (squares.length > NEIGHBOUR_COUNT ? squares[NEIGHBOUR_COUNT] : radius * radius)) continue;
      let rank = Math.min(squares.length, NEIGHBOUR_COUNT);
      for (; rank > 0 && squares[rank - 1] > square; rank--) {
        squares[rank] = squares[rank - 1];
        nearest[rank] = nearest[rank - 1];
      }
      squares[rank] = square;
      nearest[rank] = point;
    }
  return nearest.slice(1).map((i) => [positions[3 * i] - x, positions[3 * i + 1] - y, positions[3 * i + 2] - z]);
}

/** x, y, z of the normalised sum of each two `offsets` that lie on opposite sides. */
function listDirections(offsets: Vec3[], spacing: number): number[] {
  const directions: number[] = [];
  for (let i = 1; i < offsets.length; i++)
    for (let j = 0; j < i; j++) {
      if (dot(offsets[i], offsets[j]) >= 0) continue;
      const x = offsets[i][0] + offsets[j][0];
      const y = offsets[i][1] + offsets[j][1];
      const z = offsets[i][2] + offsets[j][2];
      const length = Math.sqrt(x * x + y * y + z * z);
      if (length > 0.1 * spacing) directions.push(x / length, y / length, z / length);
    }
  return directions;
}

/** Whether coordinates are coarsely rounded. The few directions of such a grid would meet by chance. */
function isOnGrid(probes: Probe[]): boolean {
  return probes
    .slice(0, 8)
    .flatMap(listRays)
    .some(
      (ray) =>
        countRays(
          probes,
          createVec3((axis) => 1e9 * ray[axis]),
          GRID.tolerance,
        ) >
        GRID.minFraction * probes.length,
    );
}

function listRays({ directions }: Probe): number[][] {
  return range(directions.length / 3).map((i) => directions.slice(3 * i, 3 * i + 3));
}

/** The number of probes that have a ray through `target`, each weighted by how closely it passes. */
function countRays(probes: Probe[], target: Vec3, tolerance: number): number {
  let count = 0;
  for (const { position, directions } of probes) {
    const x = target[0] - position[0];
    const y = target[1] - position[1];
    const z = target[2] - position[2];
    let maxProduct = 0;
    for (let i = 0; i < directions.length; i += 3)
      maxProduct = Math.max(maxProduct, Math.abs(x * directions[i] + y * directions[i + 1] + z * directions[i + 2]));
    const squaredSine = 1 - maxProduct ** 2 / (x * x + y * y + z * z);
    if (squaredSine < tolerance ** 2) count += 1 - squaredSine / tolerance ** 2;
  }
  return count;
}

/** The positions at which a ray of `first` meets a ray of `second` at an acute angle. */
function intersectRays(first: Probe, second: Probe, tolerance: number): Vec3[] {
  const baseline = createVec3((axis) => second.position[axis] - first.position[axis]);
  const [firstRays, secondRays] = [first, second].map(listRays);
  const intersections: Vec3[] = [];
  for (const a of firstRays)
    for (const b of secondRays) {
      const cosine = dot(a, b);
      const squaredSine = 1 - cosine ** 2;
      if (squaredSine < tolerance ** 2 || squaredSine > 0.5) continue;
      const s = (dot(a, baseline) - cosine * dot(b, baseline)) / squaredSine;
      const t = (cosine * dot(a, baseline) - dot(b, baseline)) / squaredSine;
      const onFirst = createVec3((axis) => first.position[axis] + s * a[axis]);
      const onSecond = createVec3((axis) => second.position[axis] + t * b[axis]);
      if (computeSquaredDistance(onFirst, onSecond) < (0.5 * tolerance * s) ** 2) intersections.push(onFirst);
    }
  return intersections;
}
