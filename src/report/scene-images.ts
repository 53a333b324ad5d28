import { encode } from 'fast-png';
import type { Vec3 } from '../data/cloud';
import { createDisplayColors, type Frame, findValidPixels } from '../data/frame';
import { formatConfidence } from '../data/quantities';
import type { PixelRectangle } from '../data/regions';
import type { DetectionReport } from './answers';

const PALETTE: Vec3[] = [
  [86, 220, 100],
  [255, 196, 40],
  [80, 190, 255],
  [255, 120, 200],
  [255, 140, 70],
  [90, 240, 220],
];
const UNKNOWN_COLOR: Vec3 = [200, 200, 200];
const BLACK: Vec3 = [0, 0, 0];
const TINT_OPACITY = 0.4;

const CHARACTERS = '?0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ -_.%';
/** For each of `CHARACTERS`, five rows of three pixels: one octal digit per row. */
const GLYPHS = `61202 75557 26227 61247 61216 55711 74616 34757 71222 75757 75716
  25755 65656 34443 65556 74647 74644 34553 55755 72227 11152 55655 44447 57755 65555 25552 65644 25573 65655 34216
  72222 55557 55552 55775 55255 55222 71247 00000 00700 00007 00002 51245`.split(/\s+/);

/** A grey PNG in which a pixel is its object's index plus 1, or 0. It has 16 bits only for more than 255 objects. */
export function encodeLabelImage(frame: Frame, labels: Int32Array, detections: DetectionReport[]): Uint8Array {
  const { width, height } = frame;
  const data = new (detections.length > 255 ? Uint16Array : Uint8Array)(width * height);
  findValidPixels(frame).forEach((pixel, point) => {
    data[pixel] = labels[point] + 1;
  });
  return encode({ width, height, data, channels: 1, depth: detections.length > 255 ? 16 : 8 });
}

/** A PNG of the colour image, with each object tinted and framed. A named one has its name and confidence. */
export function encodePicture(frame: Frame, labels: Int32Array, detections: DetectionReport[]): Uint8Array {
  const { width, height } = frame;
  const data = createDisplayColors(frame);
  const colors = detections.map(({ object }, i) => (object === null ? UNKNOWN_COLOR : PALETTE[i % PALETTE.length]));
  findValidPixels(frame).forEach((pixel, point) => {
    for (let channel = 0; channel < 3 && labels[point] >= 0; channel++)
      data[3 * pixel + channel] += TINT_OPACITY * (colors[labels[point]][channel] - data[3 * pixel + channel]);
  });
  const fill = ([left, top, columnCount, rowCount]: PixelRectangle, color: Vec3): void => {
    for (let y = Math.max(0, top); y < Math.min(height, top + rowCount); y++)
      for (let x = Math.max(0, left); x < Math.min(width, left + columnCount); x++)
        data.set(color, 3 * (y * width + x));
  };

  const scale = Math.max(2, Math.round(width / 320));
  for (const [i, { object, pixels }] of detections.entries()) {
    const [x, y, w, h] = pixels as PixelRectangle;
    const line = object === null ? 1 : scale;
    for (const top of [y - line, y + h]) fill([x - line, top, w + 2 * line, line], colors[i]);
    for (const left of [x - line, x + w]) fill([left, y, line, h], colors[i]);
  }
  for (const [i, { object, confidence, pixels }] of detections.entries()) {
    if (object === null) continue;
    const [x, y] = pixels as PixelRectangle;
    const text = [
      ...`${object} ${formatConfidence(confidence ?? 0)}`.normalize('NFKD').replace(/\p{M}/gu, '').toUpperCase(),
    ];
    const [textWidth, textHeight] = [scale * (4 * text.length + 1), 7 * scale];
    const [left, top] = [Math.max(0, Math.min(x - scale, width - textWidth)), Math.max(0, y - textHeight)];
    fill([left, top, textWidth, textHeight], colors[i]);
    for (const [index, character] of text.entries()) {
      const bits = Number.parseInt(GLYPHS[Math.max(0, CHARACTERS.indexOf(character))], 8);
      for (let bit = 0; bit < 15; bit++) {
        const [column, row] = [4 * index + 1 + (bit % 3), 1 + Math.floor(bit / 3)];
        if ((bits >> (14 - bit)) & 1) fill([left + scale * column, top + scale * row, scale, scale], BLACK);
      }
    }
  }
  return encode({ width, height, data, channels: 3 });
}
