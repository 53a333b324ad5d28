import { createCloud as createCentredCloud, type Cloud as Points, UNITS, type Units, type Vec3 } from '../data/cloud';
import { InputError, type Notice } from '../data/errors';
import type { Camera, Frame as Images, Lens } from '../data/frame';
import { assertWithinLimit, MAX_POINTS, MAX_UNTHINNED_POINTS } from '../data/limits';
import { convertGeometryToMetres, type MeshCloud } from '../data/mesh';
import { countPoints } from '../data/source';
import type { Domain, Label } from '../data/view';
import type { LoadedView, Overrides } from '../formats/datasets/entry';
import { quantizeDepth } from '../formats/depth';

/** A file's contents, or in Node its path. */
export type FileSource = Uint8Array | ArrayBuffer | Blob | string;

interface FileOrigin {
  /** The file that it was read from. Messages use it, and a view is named after it. */
  file?: string;
}

/** Finite points, in the units that they came in. */
export interface Cloud extends Points, FileOrigin {
  /** Where they are not given, they are inferred. */
  units?: Units;
}

/** A depth image, and a colour image of the same pixels if the sensor has one. */
export interface Frame extends Images, FileOrigin {
  /** All the files that it was read from. No output replaces them. */
  paths?: string[];
}

/** Triangles to enrol, in the units that they came in. As a query, it is the cloud of its vertices. */
export interface Mesh extends Cloud, MeshCloud {
  /** The units that its format prescribes. They are assumed where they are plausible. */
  nominalUnits?: Units;
  /** They name the textures that could not be used, and are reported when it is enrolled. */
  notices?: Notice[];
}

export type Scan = Cloud | Mesh | Frame;

export interface CloudArrays {
  /** x, y, z for each point. Points that are not finite are left out. */
  positions: ArrayLike<number>;
  /** Red, green and blue bytes for each point. A fourth byte is ignored. */
  colors?: Uint8Array | Uint8ClampedArray;
  /** Where the sensor stood. */
  viewpoint?: Vec3;
  units?: Units;
}

export interface FrameArrays {
  width: number;
  height: number;
  /** Red, green and blue bytes for each pixel, row by row. A fourth byte is ignored. */
  colors?: Uint8Array | Uint8ClampedArray | null;
  /** Integers are 0 or 65535 where the sensor gave no reading, and floats 0 or not finite. */
  depth: Uint16Array | Float32Array;
  /** Not zero on the object, for a frame that is to show one. */
  mask?: Uint8Array;
  /** For floats, `depthScale` is 1 by default: they are metres. */
  camera: Lens & Partial<Camera>;
}

const NO_READING = 65_535;

/** Makes a cloud of a copy of the arrays, so they may be filled again at once. */
export function createCloud({ positions, colors, viewpoint, units }: CloudArrays): Cloud {
  const count = positions?.length / 3;
  if (!Number.isInteger(count) || typeof positions[0] === 'object')
    throw new InputError('positions must be one flat array of x, y, z for each point');
  assertWithinLimit(MAX_POINTS, count, 'points');
  if (viewpoint && ![0, 1, 2].every((axis) => Number.isFinite(viewpoint[axis])))
    throw new InputError('viewpoint must be three numbers');
  const cloud = createCentredCloud(positions, colors ? toRgb(colors, count, 'points') : null, viewpoint);
  if (countPoints(cloud) === 0) throw new InputError('positions holds no finite points');
  return { ...cloud, units: validateUnits(units) };
}

/** Makes a frame of a copy of the arrays, so they may be filled again at once. */
export function createFrame({ width, height, colors, depth, mask, camera: given }: FrameArrays): Frame {
  const pixels = width * height;
  if (![width, height].every((side) => Number.isInteger(side) && side > 0))
    throw new InputError('width and height must be whole numbers above zero');
  const isFloat = depth instanceof Float32Array;
  if (!(isFloat || depth instanceof Uint16Array) || depth.length !== pixels)
    throw new InputError(`depth must be a Uint16Array or Float32Array of ${width} × ${height} values`);
  if (mask && mask.length !== pixels) throw new InputError(`mask must have ${width} × ${height} values`);
  const { fx, fy, cx, cy, depthScale = isFloat ? 1 : Number.NaN, distortion } = given ?? {};
  const camera: Camera = { fx, fy, cx, cy, depthScale };
  if (!Object.values(camera).every(Number.isFinite) || fx * fy === 0 || depthScale <= 0)
    throw new InputError('camera must give the numbers fx, fy, cx, cy and depthScale');
  if (distortion?.length) camera.distortion = Array.from(distortion);
  if (camera.distortion?.some((value, i) => i >= 8 || !Number.isFinite(value)))
    throw new InputError('camera.distortion must be up to 8 numbers');
  const readings = isFloat
    ? quantizeDepth(depth, depthScale)
    : { depth: depth.map((reading) => (reading === NO_READING ? 0 : reading)), depthScale };
  const frame: Frame = {
    kind: 'frame',
    width,
    height,
    colors: colors ? toRgb(colors, pixels, 'pixels') : null,
    depth: readings.depth,
    mask: mask ? new Uint8Array(mask) : null,
    camera: { ...camera, depthScale: readings.depthScale },
  };
  const points = countPoints(frame);
  if (points === 0) throw new InputError(`depth has no readings${mask ? ' inside the mask' : ''}`);
  assertWithinLimit(MAX_UNTHINNED_POINTS, points, 'points');
  return frame;
}

export function validateFrameOverrides({ depthScale, rectified }: Pick<Overrides, 'depthScale' | 'rectified'>): void {
  if (depthScale !== undefined && !(depthScale >= 1 && Number.isFinite(depthScale)))
    throw new InputError('depthScale must be a number of units in a metre, such as 1000');
  if (![undefined, true, false].includes(rectified)) throw new InputError('rectified must be true or false');
}

export function validateUnits(units: Units | undefined): Units | undefined {
  if (units === undefined || Object.hasOwn(UNITS, units)) return units;
  throw new InputError(`units must be one of ${Object.keys(UNITS).join(', ')}`);
}

/** A scan as the engine takes it. `fallbackName` is used in error messages when it has no file. */
export function createView(
  scan: Scan,
  domain: Domain,
  fallbackName: string = scan?.kind,
  label: Label = { object: '', category: '' },
): LoadedView & Pick<Frame, 'paths'> {
  if (scan?.kind !== 'cloud' && scan?.kind !== 'frame')
    throw new InputError('Give a cloud or frame from readCloud, readFrame, createCloud or createFrame');
  const {
    file = fallbackName,
    units,
    paths,
    nominalUnits,
    notices,
    ...source
  }: Scan & Pick<Mesh, 'units' | 'nominalUnits' | 'notices'> & Pick<Frame, 'paths'> = scan;
  return {
    ...label,
    domain,
    name: file,
    source: source.kind === 'cloud' ? convertGeometryToMetres(source, units ?? 'm') : source,
    units,
    paths,
    nominalUnits,
    notices,
    descriptions: {},
    entry: { ...label, name: file, files: { cloud: file } },
  };
}

export function isFile(file: unknown): file is FileSource {
  return typeof file === 'string' || file instanceof Blob || file instanceof ArrayBuffer || ArrayBuffer.isView(file);
}

export function toBlob(file: Exclude<FileSource, string>): Blob {
  if (!isFile(file)) throw new InputError('must be bytes, a Blob, or in Node a path');
  return file instanceof Blob ? file : new Blob([file as BlobPart]);
}

export function toRgb(colors: Uint8Array | Uint8ClampedArray, count: number, elementName: string): Uint8Array {
  const channelCount = colors?.length / count;
  if (colors?.BYTES_PER_ELEMENT !== 1 || (channelCount !== 3 && channelCount !== 4))
    throw new InputError(`colors must be a Uint8Array with 3 or 4 bytes for each of the ${count} ${elementName}`);
  return channelCount === 3
    ? new Uint8Array(colors)
    : new Uint8Array(3 * count).map((_, i) => colors[i + Math.floor(i / 3)]);
}
