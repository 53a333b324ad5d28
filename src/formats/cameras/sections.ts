import { InputError } from '../../data/errors';
import { assertWithinLimit, MAX_CAMERA_BYTES } from '../../data/limits';

/** The names that programs use for each key, in lower case and without separators. */
const KEY_PATTERNS = {
  fx: /^(fx|flx)$/,
  fy: /^(fy|fly)$/,
  cx: /^(cx|ppx)$/,
  cy: /^(cy|ppy)$/,
  width: /^(w|(image)?width|cols)$/,
  height: /^(h|(image)?height|rows)$/,
  size: /^(resolution|(image|img)?size)$/,
  matrix: /^(k|camk|mtx|intrinsics?|(camera|intrinsic)matrix)$/,
  projection: /^(p|projectionmatrix)$/,
  distortion: /^(d|coeffs|dist(ortion)?(coeffs|coefficients)?)$/,
  model: /^((camera)?model|type)$/,
  topic: /^(ros)?topic$/,
  depthScale: /^(png)?depth(scale|(map)?factor|units?)$/,
};
/** Open3D's trajectories keep their cameras at this depth. */
const MAX_NESTING = 3;
/** How RealSense's SDK prints a camera: `[ 640x480  p[320 240]  f[600 600]  Brown Conrady [0 0 0 0 0] ]`. */
const REALSENSE_TEXT =
  /(?<width>\d{1,5})x(?<height>\d{1,5}) +p\[(?<cx>[\d.]+) (?<cy>[\d.]+)\] +f\[(?<fx>[\d.]+) (?<fy>[\d.]+)\](?<model>[\w ]*)(?<d>\[.*?\])?/;

/** A mapping in a file, such as its root or its `color` member. */
export interface Section {
  /** Each key from the root, followed by a dot. */
  path: string;
  /** Under the keys of `KEY_PATTERNS`, or else their own in lower case and without separators. */
  values: Partial<Record<string, unknown>>;
}

/** Reads JSON, YAML, lines such as `fx = 525`, or a matrix as text. */
export async function parseSections(bytes: Uint8Array): Promise<Section[]> {
  assertWithinLimit(MAX_CAMERA_BYTES, bytes.length, 'bytes');
  const text = new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n').trim();
  if (text === '') throw new InputError('is empty');
  if (text.includes('\0')) throw new InputError('is not a camera file: it is not UTF-8 text');
  return listSections(await parseDocument(text));
}

/** ORB-SLAM names its sections in its keys, as in `Camera.fx`. Lists of numbers are values, not sections. */
export function listSections(node: unknown, path = '', nesting = 0): Section[] {
  if (typeof node !== 'object' || !node || nesting > MAX_NESTING || typeof (node as unknown[])[0] === 'number')
    return [];
  const entries = Object.entries(node);
  const groups = Map.groupBy(entries, ([key]) => key.slice(0, key.lastIndexOf('.') + 1));
  return [
    ...[...groups].map(([prefix, members]) => ({
      path: path + prefix,
      values: Object.fromEntries(members.map(([key, value]) => [normalizeKey(key.slice(prefix.length)), value])),
    })),
    ...entries.flatMap(([key, value]) => listSections(value, `${path}${key}.`, nesting + 1)),
  ];
}

function normalizeKey(key: string): string {
  const name = key.toLowerCase().replace(/[-_ ]/g, '');
  return Object.entries(KEY_PATTERNS).find(([, pattern]) => pattern.test(name))?.[0] ?? name;
}

async function parseDocument(text: string): Promise<unknown> {
  const uncommented = text.replace(/#.*/g, '');
  const printed = uncommented.match(REALSENSE_TEXT)?.groups;
  if (printed || !/[:={]/.test(uncommented)) return printed ?? { k: uncommented };
  const parse = /^\[?\s*\{/.test(text) ? JSON.parse : await loadYamlParser();
  try {
    return parse(text);
  } catch (error) {
    throw new InputError(`is not valid JSON or YAML (${(error as Error).message.split('\n')[0]})`);
  }
}

/** YAML is rare, so its library loads on demand. */
async function loadYamlParser(): Promise<(text: string) => unknown> {
  const { parseAllDocuments } = await import('yaml');
  return (text) => {
    // OpenCV starts with a directive that is not YAML, and an echoed ROS topic has further messages.
    const yaml = text.replace(/^%YAML.*/m, '').replace(/^( *[\w.]+) *(=|:(?=\d)) */gm, '$1: ');
    const [first] = parseAllDocuments(yaml, { logLevel: 'silent' });
    if (first?.errors[0]) throw first.errors[0];
    return first?.toJS();
  };
}
