import { readdirSync, readFileSync } from 'node:fs';
import { encode } from 'fast-png';
import { expect, onTestFinished, test } from 'vitest';
import { decodeMask } from '../src/formats/images/decode';
import { openEngine, readFrame } from '../src/node/index';
import { device } from './support/gpu';
import { DATA, hasData } from './support/shared';

const SIDE = 120;

const hasMultipleLabels = async (bytes) => (await decodeMask(bytes)).hasMultipleObjects;

function encodeImage(getSamples, depth = 8) {
  const pixels = Array.from({ length: SIDE * SIDE }, (_, i) => getSamples(i % SIDE, Math.floor(i / SIDE)));
  const data = (depth === 8 ? Uint8Array : Uint16Array).from(pixels.flat());
  return encode({ width: SIDE, height: SIDE, data, depth, channels: pixels[0].length });
}

test('a mask of several things is refused where one object is expected, and not as a scene', async () => {
  const engine = await openEngine({ device });
  onTestFinished(() => engine.close());
  const readWithMask = (mask) =>
    readFrame({
      color: encodeImage((x, y) => [x, y, 90]),
      depth: encodeImage((x, y) => [800 + Math.round(getRadius(x, y))], 16),
      mask,
      camera: { fx: 525, fy: 525, cx: 60, cy: 60, depthScale: 1000 },
    });
  const several = await readWithMask(encodeImage((x, y) => [getLabel(x, y)]));
  const one = await readWithMask(encodeImage((x, y) => [getLabel(x, y) && 255]));
  const gallery = await engine.openGallery();
  await expect(gallery.enroll({ scan: several, object: 'o' })).rejects.toThrow('labels several things');
  expect(await gallery.enroll({ scan: one, object: 'o' })).toEqual({ views: 1, added: 1 });
  await expect(gallery.recognize(several)).rejects.toThrow('labels several things');
  expect(await gallery.detect(several)).toEqual(await gallery.detect(await readWithMask(undefined)));
});

const getLabel = (x, y) => (y < 40 || y > 80 ? 0 : Math.floor(x / 40));
const getRadius = (x, y) => Math.hypot(x - 60, y - 60);

test.each([
  ['numbers', true, encodeImage((x, y) => [getLabel(x, y)])],
  ['16-bit numbers', true, encodeImage((x, y) => [1000 * getLabel(x, y)], 16)],
  ['colours', true, encodeImage((x, y) => [getLabel(x, y) === 1 ? 255 : 0, getLabel(x, y) === 2 ? 255 : 0, 0])],
  [
    'numbers in a PGM',
    true,
    Buffer.concat([
      Buffer.from('P5 120 120 255\n'),
      new Uint8Array(SIDE * SIDE).map((_, i) => getLabel(i % SIDE, Math.floor(i / SIDE))),
    ]),
  ],
  ['one number', false, encodeImage((x, y) => [getLabel(x, y) === 2 ? 2 : 0])],
  ['a soft edge', false, encodeImage((x, y) => [Math.max(0, Math.min(255, 60 * (40 - getRadius(x, y))))])],
  [
    'a cut-out photograph with flat patches',
    false,
    encodeImage((x, y) =>
      getRadius(x, y) > 50 ? [0, 0, 0] : y > 55 && y < 65 ? [255, x < 60 ? 255 : 0, 0] : [x, y, 90],
    ),
  ],
])('a mask of %s labels several things: %s', async (_, several, bytes) => {
  expect(await hasMultipleLabels(bytes)).toBe(several);
});

test.runIf(hasData)('real scenes’ masks label several things, and a turntable’s does not', async () => {
  const masks = readdirSync(`${DATA}/tabletop/scenes`).filter((name) => name.endsWith('.mask.png'));
  const results = await Promise.all(
    masks.map((name) => hasMultipleLabels(readFileSync(`${DATA}/tabletop/scenes/${name}`))),
  );
  expect(results).toEqual(Array(24).fill(true));
  expect(await hasMultipleLabels(readFileSync(`${DATA}/formats/washington-apple_maskcrop.png`))).toBe(false);
});
