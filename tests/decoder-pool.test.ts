import { join } from 'node:path';
import { expect, it } from 'vitest';
import { range } from '../src/data/lists';
import { loadEntries } from '../src/formats/datasets/load';
import { withDecoders } from '../src/node/decoder-pool';
import { readFromDisk } from '../src/node/disk';
import { encodeFrame } from '../src/simulation/files';
import { createDirectory } from './support/directories';
import { createTestFrame } from './support/frames';

it('reads many frames on threads as on one, errors and their order included', async () => {
  const images = range(100).flatMap((i) => {
    const { color, depth } = encodeFrame(
      createTestFrame(
        16,
        12,
        (x) => x + i,
        (_, y) => 900 + y + i,
      ),
    );
    return [
      [`${i}.color.png`, i === 70 ? color.subarray(0, 60) : color],
      [`${i}.depth.png`, i === 3 ? color : depth],
    ];
  });
  const camera = JSON.stringify(createTestFrame(16, 12, () => 0).camera);
  const directory = createDirectory({ ...Object.fromEntries(images), 'camera.json': camera });
  const entries = range(101).map((i) => {
    const [color, depth, camera] = [`${i}.color.png`, `${i}.depth.png`, 'camera.json'].map((name) =>
      join(directory, name),
    );
    return { name: `${i}`, object: 'hall', category: 'hall', files: { color, depth, camera } };
  });
  const pooled = await withDecoders(entries, (decoders) => loadEntries(entries, readFromDisk, { decoders }));
  expect(pooled.problems.map((problem) => problem.path.match(/\d+\.\w+\.png/)[0])).toEqual([
    '3.depth.png',
    '70.color.png',
    '100.color.png',
  ]);
  expect(pooled).toEqual(await loadEntries(entries, readFromDisk));
});
