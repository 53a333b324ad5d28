import { createVec3, pickTriples, type Vec3 } from '../data/cloud';
import { dot, getVec3 } from '../data/framing';
import { MAX_TEXTURE_PIXELS } from '../data/limits';
import { sum } from '../data/lists';
import { computeTriangleAreas, type Mesh } from '../data/mesh';
import { decodeColor } from '../formats/images/decode';
import type { Image } from '../formats/images/image';

/** The plastic number's inverse powers, whose multiples fill a square evenly. */
const SEQUENCE_STEPS = [0.754877666246693, 0.569840290998053];
/** Consecutive Fibonacci numbers give a lattice that covers a square evenly. */
const [TAP_STRIDE, TAP_COUNT] = [8, 13];

/** Points on a mesh, relative to its `origin`. */
export interface SurfaceSamples {
  positions: Float32Array;
  /** The unit normal of each point's triangle, by its winding. */
  normals: Float32Array;
  /** From textures, materials and vertex colours. Null if the mesh has none. */
  colors: Uint8Array | null;
  /** Of the whole mesh. */
  area: number;
}

interface SurfacePoints {
  /** Each point's triangle, in ascending order. */
  triangles: Uint32Array;
  /** Each point's three barycentric coordinates. */
  weights: Float32Array;
  /** The area over which each point averages a texture. */
  pointArea?: number;
}

/** `count` points that each stand for an equal area, in the order of the triangles. None if the mesh has no area. */
export async function sampleSurface(mesh: Mesh, count: number): Promise<SurfaceSamples> {
  const { areas } = computeTriangleAreas(mesh);
  const area = sum(areas);
  const triangles = new Uint32Array(area > 0 ? count : 0);
  const weights = new Float32Array(3 * triangles.length);
  for (let i = 0, triangle = 0, covered = areas[0]; i < triangles.length; i++) {
    while (covered < ((i + 0.5) / count) * area) covered += areas[++triangle];
    triangles[i] = triangle;
    const u = (i * SEQUENCE_STEPS[0]) % 1;
    const v = (i * SEQUENCE_STEPS[1]) % 1;
    weights[3 * i] = Math.abs(1 - u - v);
    weights[3 * i + 1] = u + v > 1 ? 1 - u : u;
    weights[3 * i + 2] = u + v > 1 ? 1 - v : v;
  }
  return { ...(await evaluateSurface(mesh, { triangles, weights, pointArea: area / count })), area };
}

/** The positions, normals and colours at some points of a mesh. */
export async function evaluateSurface(mesh: Mesh, points: SurfacePoints): Promise<Omit<SurfaceSamples, 'area'>> {
  const { indices } = mesh;
  const { triangles, weights } = points;
  const interpolateVertices = (values: Float32Array | Uint8Array): Float32Array => {
    const result = new Float32Array(weights.length);
    for (let i = 0; i < triangles.length; i++)
      for (let k = 0; k < 3; k++)
        for (let axis = 0; axis < 3; axis++)
          result[3 * i + axis] += weights[3 * i + k] * values[3 * indices[3 * triangles[i] + k] + axis];
    return result;
  };
  const { areaVectors, areas } = computeTriangleAreas({ ...mesh, indices: pickTriples(indices, triangles) });
  const geometry = {
    positions: interpolateVertices(mesh.positions),
    normals: areaVectors.map((value, i) => value / areas[Math.floor(i / 3)] || 0),
  };
  if (!mesh.colors && mesh.materials.length === 0) return { ...geometry, colors: null };
  const colors = mesh.colors ? interpolateVertices(mesh.colors) : new Float32Array(weights.length).fill(255);
  await applyMaterials(mesh, points, areas, colors);
  return { ...geometry, colors: new Uint8Array(new Uint8ClampedArray(colors).buffer) };
}

/** Multiplies `colors` in place. It holds one decoded texture at a time. */
async function applyMaterials(
  { materials, uvs }: Mesh,
  { triangles, weights, pointArea = 0 }: SurfacePoints,
  triangleAreas: Float32Array,
  colors: Float32Array,
): Promise<void> {
  let [i, endTriangle] = [0, 0];
  let decoded: { texture: Uint8Array; image: Image<Uint8Array> } | undefined;
  for (const { triangleCount, color, texture } of materials) {
    if (texture && texture !== decoded?.texture)
      decoded = { texture, image: await decodeColor(texture, MAX_TEXTURE_PIXELS) };
    for (endTriangle += triangleCount; triangles[i] < endTriangle; i++) {
      for (let channel = 0; channel < 3; channel++) colors[3 * i + channel] *= color[channel];
      if (!(texture && decoded && uvs)) continue;
      const corners = uvs.subarray(6 * triangles[i], 6 * triangles[i] + 6);
      const [u, v] = [0, 1].map((axis) =>
        dot(
          getVec3(weights, i),
          createVec3((k) => corners[2 * k + axis]),
        ),
      );
      const uvArea =
        Math.abs(
          (corners[2] - corners[0]) * (corners[5] - corners[1]) - (corners[4] - corners[0]) * (corners[3] - corners[1]),
        ) / 2;
      const texel = averageTexels(decoded.image, u, v, Math.sqrt((uvArea * pointArea) / triangleAreas[i]) || 0);
      for (let channel = 0; channel < 3; channel++) colors[3 * i + channel] *= texel[channel] / 255;
    }
  }
}

/** The mean colour of a square of `side` around `u`, `v`, from taps that share no row and no column. */
function averageTexels({ width, height, data }: Image<Uint8Array>, u: number, v: number, side: number): Vec3 {
  const mean: Vec3 = [0, 0, 0];
  const tapCount = side * Math.max(width, height) > 1 ? TAP_COUNT : 1;
  for (let tap = 0; tap < tapCount; tap++) {
    const column = wrapCoordinate(u + side * ((tap + 0.5) / tapCount - 0.5), width);
    const row = wrapCoordinate(v + side * ((((TAP_STRIDE * tap) % tapCount) + 0.5) / tapCount - 0.5), height);
    for (let channel = 0; channel < 3; channel++)
      mean[channel] += data[3 * (row * width + column) + channel] / tapCount;
  }
  return mean;
}

/** The texel index of a repeating coordinate. Exactly 1 is the last texel. */
function wrapCoordinate(coordinate: number, size: number): number {
  return Math.min(size - 1, Math.floor(size * (coordinate === 1 ? 1 : coordinate - Math.floor(coordinate))));
}
