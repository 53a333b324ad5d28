import { AmbiguityError } from '../data/errors';
import { computeQuantile } from '../data/lists';

/** Linear units, SUN RGB-D's millimetres rotated left by three bits, or the Kinect's raw 11-bit disparity. */
export type DepthEncoding = 'linear' | 'rotated' | 'disparity';

export interface DepthFormat {
  encoding: DepthEncoding;
  /** Units per metre, after decoding. */
  depthScale: number;
}

export const MILLIMETRES = 1000;
export const TUM_SCALE = 5000;
/** The scales that a user is offered. */
export const COMMON_SCALES = [MILLIMETRES, TUM_SCALE, 10_000];
/** The scales that quantization can identify. */
const KNOWN_SCALES = [...COMMON_SCALES, 4000, 8000];

/** Those that floats are stored at. Each holds whole millimetres exactly. */
const QUANTIZATION_SCALES = [50_000, 20_000, 10_000, 5000, 2000];
export const MAX_READING = 65_534;
/** In metres. From here on, a float is a renderer's marker of empty space. */
const MAX_FLOAT_DEPTH = 1000;

export const NO_DISPARITY = 2047;
/** A triangulating sensor at z metres measures in steps of z² / resolution. No sensor is much coarser than a Kinect. */
const [KINECT_RESOLUTION, MIN_RESOLUTION] = [345, 200];
/** A RealSense's larger images have steps in millimetres that equal a Kinect's at a finer scale. */
const KINECT_PIXEL_COUNT = 640 * 480;
/** Fewer distinct values show no quantization. */
const MIN_LEVEL_COUNT = 20;
/** In metres. Only close-range sensors, which use the finest scale, measure nearer than `MIN_DEPTH`. */
const [MIN_DEPTH, MIN_MEDIAN_DEPTH] = [0.4, 0.35];
/** In metres. Few readings of any depth camera exceed the first, and most never exceed the second. */
const [MAX_DEPTH, MAX_MEDIAN_DEPTH] = [12, 7];

const DECODERS: Record<DepthEncoding, ((value: number) => number) | null> = {
  linear: null,
  rotated: (value) => (value >> 3) | (value << 13),
  disparity: (value) => (value > 0 && value < 1092.5 ? Math.min(65_534, Math.round(351_300 / (1092.5 - value))) : 0),
};

export function decodeReadings(readings: Uint16Array, encoding: DepthEncoding): Uint16Array {
  const decode = DECODERS[encoding];
  return decode ? readings.map(decode) : readings;
}

/**
 * Converts floats to the finest integers that hold their range, which saturate at 65.5 m. `fileScale` is the floats' units
 * in a metre.
 */
export function quantizeDepth(values: Float32Array, fileScale: number): { depth: Uint16Array; depthScale: number } {
  const limit = MAX_FLOAT_DEPTH * fileScale;
  let farthest = 0;
  for (let i = 0; i < values.length; i++) if (values[i] > farthest && values[i] < limit) farthest = values[i];
  const depthScale = QUANTIZATION_SCALES.find((scale) => farthest * scale <= MAX_READING * fileScale) ?? MILLIMETRES;
  const depth = new Uint16Array(values.length);
  for (let i = 0; i < values.length; i++)
    if (values[i] > 0 && values[i] < limit)
      depth[i] = Math.min(MAX_READING, (values[i] * depthScale) / fileScale + 0.5);
  return { depth, depthScale };
}

/** Floats are metres, unless `givenScale` says otherwise. Where they cannot be, the camera's scale applies. */
export function convertFloatDepth(
  values: Float32Array,
  givenScale?: number,
  cameraScale?: number,
): { depth: Uint16Array; depthScale: number; fileScale: number } {
  // The nearest readings decide, since a renderer fills the background with its far plane.
  let nearCount = 0;
  let count = 0;
  for (let i = 0; i < values.length; i++) {
    if (!(values[i] > 0 && values[i] < Number.POSITIVE_INFINITY)) continue;
    count++;
    if (values[i] <= MAX_READING / MILLIMETRES) nearCount++;
  }
  const fileScale = givenScale ?? (nearCount >= 0.001 * count ? 1 : cameraScale);
  if (fileScale) return { ...quantizeDepth(values, fileScale), fileScale };
  const median = computeQuantile(
    values.filter((value) => value > 0),
    0.5,
  );
  throw new AmbiguityError(`has float depths around ${median.toPrecision(4)}, which are too large for metres`, {
    option: 'depthScale',
    candidates: COMMON_SCALES.map((value) => ({ value, metres: median / value })),
  });
}

/**
 * Infers the format from the range and quantization of `readings`. `defaultScale` applies unless they exclude it.
 * Without one, only quantization identifies a scale other than millimetres, since those scales' ranges overlap.
 */
export function inferDepthFormat(readings: Uint16Array, defaultScale?: number): DepthFormat {
  const sorted = readings.filter(Boolean).sort();
  const levels = sorted.filter((value, i) => value !== sorted[i - 1]);
  const [near, median, far] = [0.01, 0.5, 0.95].map((fraction) => sorted[Math.floor(fraction * (sorted.length - 1))]);
  if (levels.at(-1) === NO_DISPARITY && (levels.at(-2) ?? 0) < 1093)
    return { encoding: 'disparity', depthScale: MILLIMETRES };
  // Up to 8 m, rotated millimetres end in three zero bits. Few linear values do.
  if (levels.length > 16 && levels.filter((value) => value % 8 === 0).length > 0.6 * levels.length && median > 2400)
    return { encoding: 'rotated', depthScale: MILLIMETRES };

  const isInRange = (scale: number): boolean =>
    scale === MILLIMETRES
      ? median <= MAX_MEDIAN_DEPTH * scale && (far <= MAX_DEPTH * scale || near < MIN_DEPTH * TUM_SCALE)
      : near >= MIN_DEPTH * scale || (scale > TUM_SCALE && median >= MIN_MEDIAN_DEPTH * scale);
  const scalesInRange = KNOWN_SCALES.filter(isInRange);
  const identified =
    scalesInRange.find((scale) => readings.length <= KINECT_PIXEL_COUNT && hasKinectSteps(levels, scale)) ??
    (isInRange(MILLIMETRES) ? undefined : scalesInRange.find((scale) => hasMillimetreSteps(levels, scale)));
  const isPlausible = (scale: number): boolean =>
    isInRange(scale) && (scale === MILLIMETRES || measureResolution(levels, scale) >= MIN_RESOLUTION);
  const depthScale = defaultScale ?? identified ?? MILLIMETRES;
  const isCertain = identified
    ? depthScale === identified
    : defaultScale
      ? isInRange(defaultScale) || scalesInRange.length === 0
      : COMMON_SCALES.every((scale) => isPlausible(scale) === (scale === MILLIMETRES));
  if (isCertain) return { encoding: 'linear', depthScale };

  const candidates = [...new Set([...COMMON_SCALES, identified ?? MILLIMETRES])].map((value) => ({
    value,
    metres: median / value,
  }));
  const choices = candidates.map(({ value, metres }) => `${metres.toPrecision(2)} m at ${value}`).join(' or ');
  throw new AmbiguityError(
    `has an unclear depth scale: its median depth is ${choices} units a metre, and no camera file gives its depthScale`,
    {
      option: 'depthScale',
      candidates,
    },
  );
}

/** The resolution that each step between consecutive `levels` implies at `scale`. */
function listResolutions(levels: Uint16Array, scale: number): Float64Array {
  return Float64Array.from(levels.subarray(1), (level, i) => (level * levels[i]) / (level - levels[i]) / scale);
}

function measureResolution(levels: Uint16Array, scale: number): number {
  return levels.length > MIN_LEVEL_COUNT
    ? computeQuantile(listResolutions(levels, scale), 0.5)
    : Number.POSITIVE_INFINITY;
}

function hasKinectSteps(levels: Uint16Array, scale: number): boolean {
  // Rounding hides steps of under three units.
  const resolvable = levels.filter((level) => level ** 2 >= 3 * KINECT_RESOLUTION * scale);
  const errors = listResolutions(resolvable, scale).map((resolution) => Math.log(resolution / KINECT_RESOLUTION));
  // The median must be within half the ratio of neighbouring scales.
  return (
    errors.length >= MIN_LEVEL_COUNT &&
    Math.abs(computeQuantile(errors, 0.5)) < 0.11 &&
    computeQuantile(errors.map(Math.abs), 0.75) < 0.35
  );
}

/** Whether `levels` are a sensor's whole millimetres, multiplied up to `scale`. */
function hasMillimetreSteps(levels: Uint16Array, scale: number): boolean {
  const step = scale / MILLIMETRES;
  const adjacentCount = levels.filter((level, i) => level - levels[i - 1] === step).length;
  return adjacentCount >= MIN_LEVEL_COUNT && levels.every((level) => level % step === 0);
}
