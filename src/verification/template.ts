import { Seed } from '#shaders/verification/seed.wgsl';
import { Surfel } from '#shaders/verification/surfel.wgsl';
import {
  Template as Layout,
  MAP_SIDE,
  MAX_POINTS,
  MAX_RIM_POINTS,
  RimPoint,
  TemplatePoint,
} from '#shaders/verification/templates.wgsl';
import { createVec3, type Vec3 } from '../data/cloud';
import { computeSquaredDistanceTo, dot, getVec3 } from '../data/framing';
import { sum } from '../data/lists';
import { composePoses, createTranslation, type Pose } from '../data/pose';
import type { Scope } from '../gpu/scope';
import type { RangeImage } from './range-image';
import { findSilhouette, type Silhouette } from './silhouette';

const NEIGHBOUR_COUNT = 16;
/** In metres. Finer print does not survive an error of the pose. */
const MIN_NEIGHBOUR_RADIUS = 0.009;

/** What the verifier projects into a scan: points, rim and depth map of one view. */
export interface Template {
  /** As templates.wgsl lays it out. */
  words: Float32Array;
  /** Takes the view's `positions` into the template's frame. */
  pose: Pose;
  /** Zero if the view shows no surface. */
  pointCount: number;
  /** x, y, z of each point in the template's frame. Any prefix is spread evenly. */
  positions: Float32Array;
  normals: Float32Array;
  /** The root mean square distance of the points from the origin, in metres. */
  radius: number;
  /** In square metres. */
  area: number;
  hasColor: boolean;
  /** What the object rested on, if the view shows it. */
  support?: Support;
}

/** A plane in a template's frame. The origin lies `height` metres from it, along `normal`. */
export interface Support {
  normal: Vec3;
  height: number;
}

/** A range image with a seed for each pixel, on the host. */
interface Surface extends Silhouette {
  width: number;
  seeds: Float32Array;
  surfels: Uint32Array;
  /** In the camera's frame. */
  centroid: Vec3;
}

/** Makes the template from an image with a seed at every pixel. It takes one wait, which calls made together share. */
export async function createTemplate(scope: Scope, image: RangeImage): Promise<Template> {
  const { camera, hasColor } = image;
  const [surfels, seeds] = await Promise.all([
    scope.readWords(image.args.surfels, Surfel.words * image.args.seedCount),
    scope.readFloats(image.args.seeds, Seed.words * image.args.seedCount),
  ]);
  const depths = new Float32Array(image.args.seedCount).map((_, pixel) => seeds[Seed.words * pixel + 2]);
  const isFilled = (pixel: number): boolean => surfels[Surfel.words * pixel + Surfel.offsets.color] !== 0;
  const silhouette = findSilhouette({ camera, depths, isFilled });
  const { pixels } = silhouette;
  const centroid = createVec3((axis) => sum(pixels.map((p) => seeds[Seed.words * p + axis])) / (pixels.length || 1));
  const surface = { ...silhouette, width: camera.width, seeds, surfels, centroid };

  const body = silhouette.body.slice(0, MAX_POINTS);
  const rim = silhouette.rim.slice(0, MAX_RIM_POINTS);
  const points = body.map((pixel) => getPosition(surface, pixel));
  const radius = Math.max(camera.pixelSide, Math.sqrt(sum(points.map((p) => dot(p, p))) / (points.length || 1)));
  const area = sum(pixels.map((p) => (depths[p] / camera.focal) ** 2 / Math.max(0.4, -getNormal(surface, p)[2])));
  const words = new Float32Array(Layout.words);
  const { offsets } = Layout;
  new Uint32Array(words.buffer).set([body.length, rim.length], offsets.pointCount);
  words.set([radius, Number(hasColor), centroid[2]], offsets.radius);
  words.set(image.whites, offsets.whites);
  for (const [i, pixel] of body.entries())
    writePoint(words.subarray(offsets.points + TemplatePoint.words * i), surface, pixel, camera.focal / centroid[2]);
  const positions = Float32Array.from(points.flat());
  writeNeighbours(words, positions, area);
  for (const [i, pixel] of rim.entries())
    writeRimPoint(words.subarray(offsets.rim + RimPoint.words * i), surface, pixel);
  writeDepthMap(words, surface, camera.pixelSide);
  const pose = composePoses(createTranslation(createVec3((axis) => -centroid[axis])), camera.pose);
  const normals = Float32Array.from(body.flatMap((pixel) => getNormal(surface, pixel)));
  return { words, pose, pointCount: body.length, positions, normals, radius, area, hasColor };
}

function getPosition({ seeds, centroid }: Surface, pixel: number): Vec3 {
  return createVec3((axis) => seeds[Seed.words * pixel + axis] - centroid[axis]);
}

function getNormal({ seeds }: Surface, pixel: number): Vec3 {
  return createVec3((axis) => seeds[Seed.words * pixel + Seed.offsets.normal + axis]);
}

/** As `unpackAppearance` of color.wgsl. */
function getAppearance({ surfels }: Surface, pixel: number, channel: number): number {
  return ((surfels[Surfel.words * pixel + Surfel.offsets.appearance] << (24 - 8 * channel)) >> 24) / 63.5;
}

function normalize(vector: Vec3): Vec3 {
  const length = Math.sqrt(dot(vector, vector)) || 1;
  return createVec3((axis) => vector[axis] / length);
}

function writePoint(words: Float32Array, surface: Surface, pixel: number, pixelsPerMetre: number): void {
  const { mask, width, seeds, surfels } = surface;
  const { offsets } = TemplatePoint;
  // The slopes of a plane fitted to each channel over 5 × 5 pixels, in which the squared offsets sum to 50.
  const [slopeX, slopeY] = [createVec3(() => 0), createVec3(() => 0)];
  for (let k = 0; k < 12; k++) {
    const [x, y] = [(k % 5) - 2, Math.floor(k / 5) - 2];
    const step = y * width + x;
    if (!mask[pixel + step] || !mask[pixel - step]) continue;
    for (let channel = 0; channel < 3; channel++) {
      const change = getAppearance(surface, pixel + step, channel) - getAppearance(surface, pixel - step, channel);
      slopeX[channel] += (x * change) / 50;
      slopeY[channel] += (y * change) / 50;
    }
  }
  const angle = 0.5 * Math.atan2(2 * dot(slopeX, slopeY), dot(slopeX, slopeX) - dot(slopeY, slopeY));
  const colorAxis = normalize(createVec3((c) => Math.cos(angle) * slopeX[c] + Math.sin(angle) * slopeY[c]));
  const slope = [dot(colorAxis, slopeX) * pixelsPerMetre, dot(colorAxis, slopeY) * pixelsPerMetre, 0];
  const normal = getNormal(surface, pixel);
  const gradient = createVec3((axis) => slope[axis] - normal[axis] * dot(slope, normal));
  const appearance = createVec3((channel) => getAppearance(surface, pixel, channel));
  words.set(getPosition(surface, pixel), offsets.position);
  words.set(normal, offsets.normal);
  words.set(appearance, offsets.appearance);
  words.set(gradient, offsets.gradient);
  words.set(colorAxis, offsets.colorAxis);
  words.set(seeds.subarray(Seed.words * pixel + Seed.offsets.descriptor, Seed.words * (pixel + 1)), offsets.descriptor);
  new Uint32Array(words.buffer, words.byteOffset)[offsets.color] = surfels[Surfel.words * pixel + Surfel.offsets.color];
}

function writeNeighbours(words: Float32Array, positions: Float32Array, area: number): void {
  const pointCount = positions.length / 3;
  const squaredRadius = Math.max(MIN_NEIGHBOUR_RADIUS ** 2, (NEIGHBOUR_COUNT * area) / (Math.PI * pointCount));
  for (let i = 0; i < pointCount; i++) {
    const offset = Layout.offsets.points + TemplatePoint.words * i + TemplatePoint.offsets.neighbours;
    const neighbours = new Uint16Array(words.buffer, 4 * offset, NEIGHBOUR_COUNT).fill(i);
    const [x, y, z] = getVec3(positions, i);
    for (let j = 0, count = 0; j < pointCount && count < NEIGHBOUR_COUNT; j++)
      if (j !== i && computeSquaredDistanceTo(positions, j, x, y, z) < squaredRadius) neighbours[count++] = j;
  }
}

function writeRimPoint(words: Float32Array, surface: Surface, pixel: number): void {
  let [outX, outY] = [0, 0];
  for (let k = 0; k < 49; k++) {
    const [x, y] = [(k % 7) - 3, Math.floor(k / 7) - 3];
    if (surface.exterior[pixel + y * surface.width + x] === 0) [outX, outY] = [outX - x, outY - y];
  }
  const normal = getNormal(surface, pixel);
  const depthOffset = (outX * normal[0] + outY * normal[1]) / Math.max(0.2, -normal[2]);
  words.set(getPosition(surface, pixel), RimPoint.offsets.position);
  words.set(normalize([outX, outY, depthOffset]), RimPoint.offsets.outward);
  words.set(normal, RimPoint.offsets.normal);
}

/** The inverse of `computeDepthGap` of templates.wgsl. */
function writeDepthMap(words: Float32Array, surface: Surface, pixelSide: number): void {
  const distance = surface.centroid[2];
  const projected = surface.pixels.map((pixel) => {
    const [x, y, z] = getPosition(surface, pixel);
    return [(x * distance) / (z + distance), (y * distance) / (z + distance), z + distance];
  });
  const extent = projected.reduce((largest, [x, y]) => Math.max(largest, Math.abs(x), Math.abs(y)), 0);
  const cellSide = Math.max(1.5 * pixelSide, extent / (MAP_SIDE / 2 - 1.01));
  const depthMap = words.subarray(Layout.offsets.depthMap);
  const counts = new Uint32Array(MAP_SIDE ** 2);
  for (const [x, y, depth] of projected) {
    const cell = Math.floor(y / cellSide + MAP_SIDE / 2) * MAP_SIDE + Math.floor(x / cellSide + MAP_SIDE / 2);
    depthMap[cell] += (depth - depthMap[cell]) / ++counts[cell];
  }
  words[Layout.offsets.cellSide] = cellSide;
}
