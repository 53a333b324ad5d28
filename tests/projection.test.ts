import { afterAll, expect, test } from 'vitest';
import { createOutlinePath } from '../src/app/image/paths';
import { range } from '../src/data/lists';
import { createTranslation } from '../src/data/pose';
import { createFrame, openEngine } from '../src/node/index';

const SIDE = 120;
const camera = { fx: 300, fy: 300, cx: 59.5, cy: 59.5, depthScale: 1000 };
const engine = await openEngine();
afterAll(() => engine.close());

/** `getPixel` gives a pixel's depth in millimetres, and its colour. */
function createBandedFrame(getPixel) {
  const pixels = range(SIDE * SIDE).map((pixel) => getPixel(pixel % SIDE, Math.floor(pixel / SIDE)));
  const depth = Uint16Array.from(pixels, ([millimetres]) => millimetres);
  const colors = Uint8Array.from(pixels.flatMap(([, color]) => color));
  return createFrame({ width: SIDE, height: SIDE, depth, colors, camera });
}

test('a projected view is confirmed, discoloured, hidden, contradicted and undecided where the scene says so', async () => {
  const [red, blue] = [
    [200, 40, 40],
    [40, 40, 200],
  ];
  const isOnBoard = (x, y) => Math.min(x, y) >= 20 && Math.max(x, y) < 100;
  const board = createBandedFrame((x, y) => [isOnBoard(x, y) ? 750 : 0, red]);
  // The board has moved 10 pixels to the right, where five bands of 16 pixels cover it.
  const bands = {
    confirmed: [750, red],
    discolored: [750, blue],
    hidden: [700, red],
    contradicted: [800, red],
    undecided: [0, red],
  };
  const scene = createBandedFrame((x) => Object.values(bands)[Math.floor((x - 30) / 16)] ?? [900, blue]);
  const gallery = await engine.openGallery();
  await gallery.enroll({ scan: board, object: 'board' });
  const match = { viewId: 1, pose: createTranslation([0.025, 0, 0]) };
  const { image, views } = await gallery.projectMatches(board, [match], { scene });

  const [{ points, evidence }] = views;
  const left = Math.min(...points.map(({ x }) => x));
  for (const [band, state] of Object.keys(bands).entries()) {
    const inner = points.filter(({ x }) => Math.abs(x - left - 16 * band - 7) < 3);
    expect(new Set(inner.map((point) => point.state)), state).toEqual(new Set([state]));
  }
  expect(evidence).toMatchObject({ hidden: expect.closeTo(0.2, 1), contradicted: expect.closeTo(0.2, 1) });
  const { x, y } = points.find((point) => point.state === 'discolored' && Math.abs(point.x - left - 23) < 3);
  expect([...image.rgba.subarray(4 * (Math.round(y) * image.width + Math.round(x))).slice(0, 4)]).toEqual([
    ...blue,
    255,
  ]);
  expect(await gallery.sampleMesh(1)).toBeNull();
});

test('an outline follows the outer boundary of a label, and not its hole', () => {
  const labels = Int32Array.from('.....' + '.111.' + '.1.1.' + '.111.', (cell) => (cell === '1' ? 1 : -1));
  const edges = createOutlinePath(labels, 5, 1, [1, 1, 3, 3]).split('M').slice(1);
  const expected = [0.5, 1.5, 2.5].flatMap((along) =>
    [0.5, 3.5].flatMap((across) => [`${along},${across}h1`, `${across},${along}v1`]),
  );
  expect(edges.sort()).toEqual(expected.sort());
});
