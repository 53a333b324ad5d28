import { join } from 'node:path';
import Papa from 'papaparse';
import { afterAll, describe, expect, it } from 'vitest';
import { createFrame, openEngine, readFrame } from '../src/node/index';
import { listRoomShots } from '../src/simulation/demo';
import { renderRooms } from '../src/simulation/room';
import { device, gpu } from './support/gpu';
import { DATA, hasData, readData } from './support/shared';
import { measureTransfers } from './support/waits';

const MAX_WAITS = 4;
/** Beside 8 bytes for each pixel: voxel clouds and indices. One frame's landmarks take up to 608,000 bytes. */
const SMALL_UPLOAD_BYTES = 500_000;

const engine = await openEngine({ device });
afterAll(engine.close);

describe('locate in simulated rooms', async () => {
  const shots = listRoomShots([8, -6, 1]);
  const frames = await gpu.run((scope) => renderRooms(scope, shots));
  const gallery = await engine.openGallery();
  await gallery.enroll([0, 1, 3, 4].map((i) => ({ scan: frames[i], place: shots[i].room.name })));
  await gallery.locate(frames[2]);
  const { width, height, colors, depth, camera } = frames[2];
  const maxUploadBytes = 8 * width * height + SMALL_UPLOAD_BYTES;

  it('takes three waits for a conclusive match, and uploads no landmark that is resident', async () => {
    const { result, waitCount, uploadedBytes } = await measureTransfers(() =>
      gallery.locate(createFrame({ ...frames[2] })),
    );
    expect(result).toMatchObject({
      known: true,
      matches: [{ place: shots[2].room.name, pose: expect.any(Array) }, {}],
    });
    expect(waitCount).toBe(3);
    expect(uploadedBytes).toBeLessThan(maxUploadBytes);
  });

  it('keeps the limit for a frame that only turned landmarks match, and uploads it once', async () => {
    const upsideDown = createFrame({
      ...frames[2],
      colors: colors.map((_, i) => colors[colors.length - 3 - i + 2 * (i % 3)]),
      depth: depth.toReversed(),
      camera: { ...camera, cx: width - 1 - camera.cx, cy: height - 1 - camera.cy },
    });
    // The first call also describes the gallery's views with turned landmarks.
    const [first, second] = await Array.fromAsync([1, 2], () => measureTransfers(() => gallery.locate(upsideDown)));
    expect(first.result).toMatchObject({ known: true, matches: [{ place: shots[2].room.name }, {}] });
    expect(second.result).toEqual(first.result);
    expect(Math.max(first.waitCount, second.waitCount)).toBeLessThanOrEqual(MAX_WAITS);
    expect(second.uploadedBytes).toBeLessThan(maxUploadBytes);
  });

  it('keeps the limit for an unknown place, whose pose search is the longest', async () => {
    const { result, waitCount } = await measureTransfers(() => gallery.locate(frames[8]));
    expect(result.known).toBe(false);
    expect(waitCount).toBeLessThanOrEqual(MAX_WAITS);
  });
});

it.skipIf(!hasData)('keeps the limit on walkthroughs, also for frames and places that it has not seen', async () => {
  const { data } = Papa.parse(readData('walkthroughs/frames.csv').toString(), { header: true, skipEmptyLines: true });
  const readScan = (row) =>
    readFrame(
      Object.fromEntries(['color', 'depth', 'camera'].map((key) => [key, join(DATA, 'walkthroughs', row[key])])),
    );
  const places = [...Map.groupBy(data, ({ place }) => place).values()].filter(({ length }) => length > 2);
  const enrolled = places.slice(0, 4).flatMap((rows) => [rows[0], rows[2]]);
  const gallery = await engine.openGallery();
  await gallery.enroll(
    await Array.fromAsync(enrolled, async (row) => ({ scan: await readScan(row), place: row.place })),
  );
  await gallery.locate(await readScan(enrolled[0]));
  for (const rows of places.slice(0, 5)) {
    const scan = await readScan(rows[1]);
    expect((await measureTransfers(() => gallery.locate(scan))).waitCount).toBeLessThanOrEqual(MAX_WAITS);
    const { uploadedBytes } = await measureTransfers(() => gallery.locate(scan));
    expect(uploadedBytes).toBeLessThan(8 * scan.depth.length + SMALL_UPLOAD_BYTES);
  }
});
