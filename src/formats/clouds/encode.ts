import type { Cloud } from '../../data/cloud';
import { concatBytes, range } from '../../data/lists';
import { createDataView } from './columns';
import { convertToMatrix, NO_ROTATION } from './orientation';
import { CAMERA_PROPERTIES } from './ply';

/** In the cloud's units. */
const MAX_ROUNDING_ERROR = 1e-4;
const LINES_PER_CHUNK = 65_536;
const AXES = [...'xyz'];

/** By file extension. */
export const CLOUD_ENCODERS = new Map([
  ['.pcd', encodePcd],
  ['.ply', encodePly],
]);

/** With the sensor in `VIEWPOINT`. */
export function encodePcd(cloud: Cloud, orientation = NO_ROTATION): Uint8Array<ArrayBuffer> {
  const { positions, colors } = cloud;
  const asText = needsText(cloud);
  const appendColor = (line: string, value: string): string => (colors ? `${line} ${value}` : line);
  const header = encodeLines([
    '# .PCD v0.7 - Point Cloud Data file format',
    'VERSION 0.7',
    appendColor('FIELDS x y z', 'rgb'),
    appendColor('SIZE 4 4 4', '4'),
    appendColor('TYPE F F F', asText ? 'U' : 'F'),
    appendColor('COUNT 1 1 1', '1'),
    `WIDTH ${positions.length / 3}`,
    'HEIGHT 1',
    `VIEWPOINT ${[...getSensorPosition(cloud), ...orientation].join(' ')}`,
    `POINTS ${positions.length / 3}`,
    `DATA ${asText ? 'ascii' : 'binary'}`,
  ]);
  const points = asText
    ? encodeTextPoints(cloud, ([r, g, b]) => (r << 16) | (g << 8) | b)
    : [encodeBinaryPoints(cloud, [2, 1, 0], 4)];
  return concatBytes([header, ...points]);
}

/** With the sensor in a `camera` element, as PCL writes it. */
function encodePly(cloud: Cloud, orientation = NO_ROTATION): Uint8Array<ArrayBuffer> {
  const asText = needsText(cloud);
  const header = encodeLines([
    'ply',
    `format ${asText ? 'ascii' : 'binary_little_endian'} 1.0`,
    `element vertex ${cloud.positions.length / 3}`,
    ...AXES.map((axis) => `property float ${axis}`),
    ...(cloud.colors ? ['red', 'green', 'blue'].map((channel) => `property uchar ${channel}`) : []),
    'element camera 1',
    ...CAMERA_PROPERTIES.map((name) => `property float ${name}`),
    'end_header',
  ]);
  const camera = [...getSensorPosition(cloud), ...convertToMatrix(orientation)];
  return concatBytes(
    asText
      ? [header, ...encodeTextPoints(cloud, (color) => color.join(' ')), encodeLines([camera.join(' ')])]
      : [header, encodeBinaryPoints(cloud, [0, 1, 2], 3), new Uint8Array(Float32Array.from(camera).buffer)],
  );
}

/** Large coordinates lose precision in float32, and PCL reads doubles as zeros. Text is precise and portable. */
function needsText({ positions, origin }: Cloud): boolean {
  return positions.some((offset, i) => {
    const value = origin[i % 3] + offset;
    return Math.abs(Math.fround(value) - value) > MAX_ROUNDING_ERROR;
  });
}

function getSensorPosition({ origin, viewpoint }: Cloud): number[] {
  return origin.map((value, axis) => value + viewpoint[axis]);
}

/** A colour takes `colorSize` bytes, the first of which hold `channels`. */
function encodeBinaryPoints({ positions, colors, origin }: Cloud, channels: number[], colorSize: number): Uint8Array {
  const stride = 12 + (colors ? colorSize : 0);
  const bytes = new Uint8Array((positions.length / 3) * stride);
  const view = createDataView(bytes);
  for (let i = 0, offset = 0; i < positions.length; i += 3, offset += stride) {
    for (let k = 0; k < 3; k++) {
      view.setFloat32(offset + 4 * k, origin[k] + positions[i + k], true);
      if (colors) bytes[offset + 12 + k] = colors[i + channels[k]];
    }
  }
  return bytes;
}

function encodeTextPoints(
  { positions, colors, origin }: Cloud,
  formatColor: (color: Uint8Array) => string | number,
): Uint8Array[] {
  const count = positions.length / 3;
  const formatLine = (point: number): string => {
    const coordinates = origin.map((value, axis) => value + positions[3 * point + axis]).join(' ');
    return colors ? `${coordinates} ${formatColor(colors.subarray(3 * point, 3 * point + 3))}` : coordinates;
  };
  return range(Math.ceil(count / LINES_PER_CHUNK)).map((chunk) => {
    const first = chunk * LINES_PER_CHUNK;
    return encodeLines(range(Math.min(LINES_PER_CHUNK, count - first)).map((i) => formatLine(first + i)));
  });
}

function encodeLines(lines: string[]): Uint8Array {
  return new TextEncoder().encode(`${lines.join('\n')}\n`);
}
