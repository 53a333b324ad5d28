import { InputError } from '../../data/errors';
import type { Lens } from '../../data/frame';
import { createPose, getTranslation, type Pose, parsePose } from '../../data/pose';
import { parseNumber } from '../clouds/scanner';
import { MILLIMETRES } from '../depth';
import type { Size } from '../images/image';
import { type CameraFile, scaleLens } from './lens';
import { listSections, parseSections, type Section } from './sections';

type Values = Section['values'];

/** In OpenCV's order. */
const COEFFICIENT_NAMES = ['k1', 'k2', 'p1', 'p2', 'k3', 'k4', 'k5', 'k6'];
const COLOR_NAME = /colou?r|rgb/i;
/** In metres. The two cameras of any rig are nearer to each other, but not when the distance is in millimetres. */
const MAX_BASELINE = 1;
const FISHEYE_MODEL = /equi|fisheye|kannala|fov|theta/i;

/** Reads a camera file. Of several cameras it takes the one with the key `imageId`, as in BOP, or else the colour one. */
export async function parseCamera(bytes: Uint8Array, imageId?: number): Promise<CameraFile> {
  const sections = await parseSections(bytes);
  const cameras = sections.filter(({ values }) => readLens(values));
  if (cameras.length === 0)
    throw new InputError('is not a camera file: it should give the numbers fx, fy, cx, cy and depthScale');
  const candidates =
    [/^$/, new RegExp(`^0*${imageId}\\.$`), COLOR_NAME]
      .map((pattern) => cameras.filter(({ path }) => pattern.test(path)))
      .find(({ length }) => length > 0) ?? cameras;
  if (new Set(candidates.map(({ values }) => JSON.stringify([readLens(values), values.depthScale]))).size > 1)
    throw new InputError(
      candidates.every(({ path }) => /^\d+\.$/.test(path))
        ? `holds several cameras by image id, but ${imageId === undefined ? "the image's name has no id" : `none for ${imageId}`}`
        : 'holds several cameras: keep only the one that the images are aligned to',
    );
  const [camera] = candidates;
  const depthSection = COLOR_NAME.test(camera.path)
    ? cameras.find(({ path }) => /^camera\.$|depth/i.test(path) && !COLOR_NAME.test(path))
    : undefined;
  if (!depthSection && sections.some(({ values }) => values.camera && values.colorcamera))
    throw new InputError('must give the numbers fx, fy, cx and cy in both camera and colorCamera');
  return {
    ...readCameraSection(camera, sections),
    ...(depthSection && {
      depthCamera: readCameraSection(depthSection, sections),
      depthToColor: readExtrinsics(sections.find(({ values }) => values.depthtocolor)?.values.depthtocolor),
      isRig: /^camera\.$/i.test(depthSection.path),
    }),
  };
}

/** Reads a ROS `CameraInfo` message. Undefined for a camera that was never calibrated, whose matrix is zeros. */
export function parseCameraInfo(message: object): CameraFile | undefined {
  const entries = Object.entries(message).map(([key, value]) => [
    key,
    ArrayBuffer.isView(value) ? Array.from(value as Float64Array) : value,
  ]);
  const sections = listSections(Object.fromEntries(entries));
  return sections[0] && readLens(sections[0].values)?.fx ? readCameraSection(sections[0], sections) : undefined;
}

function readCameraSection(camera: Section, sections: Section[]): CameraFile {
  const others = sections.filter(({ values }) => !readLens(values));
  const lens = readLens(camera.values) as Lens;
  if (lens.fx === 0 || lens.fy === 0) throw new InputError('gives a focal length of zero');

  // The image size and the model may be outside the camera's section, as in ORB-SLAM's `Camera1.fx` and `Camera.width`.
  const related = [camera, ...others.filter(({ path, values }) => !values.data && !/depth|roi|viewer/i.test(path))];
  const findValue = (key: string, within: Section[]): unknown =>
    within.find(({ values }) => (values[key] ?? null) !== null)?.values[key];
  const roi = sections.find(({ path }) => path.toLowerCase() === `${camera.path}roi.`.toLowerCase())?.values;
  const size = related.map(({ values }) => readSize(values, lens)).find(Boolean);
  const projection = readMatrix(camera.values.projection);
  const crop = (whole: Lens): Lens => applyRegion(whole, camera.values, roi);
  const croppedSize = (roi && readSize(roi, lens)) ?? size;
  const [binningX, binningY] = readBinning(camera.values);
  return {
    ...crop(lens),
    ...readDistortion(camera.values, camera.values.distortionmodel ?? findValue('model', related)),
    ...(croppedSize && { width: croppedSize.width / binningX, height: croppedSize.height / binningY }),
    projection: projection && crop(projection),
    topic: typeof camera.values.topic === 'string' ? camera.values.topic : undefined,
    depthScale: readDepthScale(findValue('depthScale', [camera, ...sections])),
    ...('cameraposearframe' in camera.values && readArkitFormat(camera.values, lens)),
  };
}

/** 3D Scanner App states no image size, but its OpenGL projection has the focal lengths in half image sizes. */
function readArkitFormat({ projection }: Values, { fx, fy }: Lens): Partial<CameraFile> {
  const matrix = readNumbers(projection);
  const [width, height] = [(2 * fx) / matrix[0], (2 * fy) / matrix[5]].map(Math.round);
  return { depthScale: MILLIMETRES, ...(width > 0 && height > 0 && { width, height }) };
}

/** From `rotation`, row by row, and `translation`, or from a 4 × 4 matrix. */
function readExtrinsics(value: unknown): Pose | undefined {
  if (value === undefined) return undefined;
  const [rotation, translation] = [(value as Values).rotation, (value as Values).translation].map(readNumbers);
  const hasParts = rotation.length === 9 && translation.length === 3;
  const pose = parsePose(hasParts ? createPose(rotation, translation) : readNumbers(value), 'depthToColor');
  const baseline = Math.hypot(...getTranslation(pose));
  if (baseline > MAX_BASELINE)
    throw new InputError(`has a depthToColor that moves by ${baseline.toFixed(1)}, but it must be in metres`);
  return pose;
}

function readLens({ fx, fy, cx, cy, matrix }: Values): Lens | undefined {
  const numbers = [fx, fy, cx, cy].flatMap((value) => readNumber(value) ?? []);
  return numbers.length === 4 ? createLens(numbers) : readMatrix(matrix);
}

function createLens([fx, fy, cx, cy]: number[]): Lens | undefined {
  return Number.isFinite(fx + fy + cx + cy) ? { fx, fy, cx, cy } : undefined;
}

/** From fx, fy, cx and cy, or from a 3 × 3 matrix, which may be the corner of a 3 × 4 or 4 × 4 one. */
function readMatrix(value: unknown): Lens | undefined {
  const numbers = readNumbers(value);
  if (numbers.length === 4) return Math.abs(numbers[0] / numbers[1] - 1) < 0.1 ? createLens(numbers) : undefined;
  const m = [12, 16].includes(numbers.length) ? numbers.filter((_, i) => i % 4 < 3 && i < 12) : numbers;
  // Its zeros distinguish rows from columns: Open3D and MATLAB store it transposed.
  const isPinhole = m.length === 9 && m[8] === 1 && ((m[6] === 0 && m[7] === 0) || (m[2] === 0 && m[5] === 0));
  return isPinhole ? createLens([m[0], m[4], m[2] + m[6], m[5] + m[7]]) : undefined;
}

/** OpenCV and Kalibr list the width first, and MATLAB and NumPy the height, so the principal point decides. */
function readSize({ width, height, size }: Values, { cx, cy }: Lens): Size | undefined {
  const pair = readNumbers(size);
  if ((pair[0] - pair[1]) * (cx - cy) < 0) pair.reverse();
  const [columns, rows] = pair.length === 2 ? pair : [width, height].map(readNumber);
  return columns && rows && columns > 0 && rows > 0 ? { width: columns, height: rows } : undefined;
}

/** A ROS `CameraInfo` has the calibration of the whole sensor, which its images may crop and bin. */
function applyRegion(lens: Lens, values: Values, roi: Values = {}): Lens {
  const [left = 0, top = 0] = [roi.xoffset, roi.yoffset].map(readNumber);
  const [binningX, binningY] = readBinning(values);
  return scaleLens({ ...lens, cx: lens.cx - left, cy: lens.cy - top }, 1 / binningX, 1 / binningY);
}

function readBinning({ binningx, binningy }: Values): number[] {
  return [binningx, binningy].map((value) => Math.max(1, readNumber(value) ?? 1));
}

function readDistortion(values: Values, model: unknown): Pick<CameraFile, 'distortion' | 'unsupportedModel'> {
  const listed = readNumbers(values.distortion);
  const coefficients = listed.some(Boolean)
    ? listed
    : COEFFICIENT_NAMES.map(
        (name) => readNumber(values[name] ?? (values.distortion as Values | undefined)?.[name]) ?? 0,
      );
  if (!coefficients.every(Number.isFinite)) throw new InputError('has a distortion coefficient that is not a number');
  const distortion = coefficients.slice(0, coefficients.findLastIndex(Boolean) + 1);
  if (typeof model === 'string' && FISHEYE_MODEL.test(model)) return { unsupportedModel: model.trim() };
  if (distortion.length > COEFFICIENT_NAMES.length) return { unsupportedModel: `of ${listed.length} coefficients` };
  return distortion.length > 0 ? { distortion } : {};
}

/** No sensor's unit is as coarse as 10 cm, so the value identifies its convention. */
function readDepthScale(value: unknown): number | undefined {
  if (value === undefined) return undefined;
  const scale = readNumber(value);
  if (!scale || scale < 0) throw new InputError('its depth scale is not a number above zero');
  // RealSense gives metres per unit, BOP millimetres per unit, and others units per metre.
  return scale < 0.1 ? 1 / scale : scale <= 1 ? MILLIMETRES / scale : scale;
}

/** From a list, a list of rows, the `data` of ROS and OpenCV, or text. */
function readNumbers(value: unknown): number[] {
  const cells = [(value as { data?: unknown } | undefined)?.data ?? value].flat(2);
  const text = cells.map((cell) => (typeof cell === 'object' ? 'none' : cell)).join(' ');
  const normalized = /\d,\d+[ \t;]+-?\d/.test(text) ? text.replaceAll(',', '.') : text;
  return normalized.match(/[^\s,;[\]"]+/g)?.map(Number) ?? [];
}

function readNumber(value: unknown): number | undefined {
  const number = typeof value === 'string' ? parseNumber(value) : value;
  return Number.isFinite(number) ? (number as number) : undefined;
}
