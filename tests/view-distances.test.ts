import { describe, expect, it } from 'vitest';
import { LabelOutlierDetector } from '../src/engine/map/label-outliers';
import { Recognizer } from '../src/engine/recognizer';
import { getAppearance } from '../src/methods/patches/describe';
import { DEFAULT_SETTINGS } from '../src/methods/settings';
import { listRoomShots } from '../src/simulation/demo';
import { renderRooms } from '../src/simulation/room';
import { createTestView, createWavyCloud } from './support/clouds';
import { gpu } from './support/gpu';

async function computeRows(method, views) {
  const rows = [];
  await new Recognizer(gpu, views).computeViewDistances(
    views,
    { method, settings: DEFAULT_SETTINGS },
    (capture, row) => {
      rows[capture] = row;
    },
  );
  return rows;
}

function listOutliers(views, rows) {
  const detector = new LabelOutlierDetector(views);
  for (const [v, row] of rows.entries()) detector.record(v, row);
  return detector.list().map(({ view, kind, similarView }) => `${view} ${kind} ${similarView}`);
}

describe('the distances between objects’ views', () => {
  const createViews = () =>
    [createWavyCloud(1), createWavyCloud(2), createWavyCloud(3, 600, 0.04), createWavyCloud(1)].map((cloud, i) =>
      createTestView(cloud, `${i}`),
    );

  it.each([true, false])('are Hellinger’s with the sizes’ ratio, colour %s', async (useColor) => {
    const views = createViews();
    if (!useColor) views[1].source.colors = null;
    const rows = await computeRows('patches', views);
    const descriptors = views
      .map(getAppearance)
      .map(({ pairs, colors, diameter }) => [
        ...[...pairs, ...(useColor ? colors : [])].map(Math.sqrt),
        Math.log(diameter),
      ]);
    for (const [a, descriptor] of descriptors.entries()) {
      for (const [b, other] of descriptors.entries())
        expect(rows[a][b]).toBeCloseTo(Math.hypot(...descriptor.map((value, i) => value - other[i])), 4);
    }
  });

  it.each(['patches', 'shotcolor:d4'])('show a copy by %s, and skip a view without descriptors', async (method) => {
    const views = [...createViews(), createTestView(createWavyCloud(4, 3, 1), 'dust')];
    const rows = await computeRows(method, views);
    expect(listOutliers(views, rows)).toEqual(['3 duplicate 0']);
    expect([rows[0][4], rows[4][0]]).toEqual([Infinity, Infinity]);
  });
});

it.each(['landmarks', 'surf'])('frames’ distances by %s tell a copy from the next frame of a pan', async (method) => {
  const shots = listRoomShots([0, 1]).slice(0, 3);
  const sources = await gpu.run((scope) => renderRooms(scope, shots, { width: 200, height: 150, focal: 164 }));
  const frames = [0, 1, 2, 0].map((s) => createTestView(sources[s], shots[s].room.name));
  const rows = await computeRows(method, frames);
  expect(listOutliers(frames, rows)).toEqual(['3 duplicate 0']);
  expect(rows[0][1]).toBeLessThan(rows[0][2]);
});
