// Against the outputs of OpenCV's SURF on four real images.
import { existsSync, readdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { sum } from '../src/data/lists';
import { decodeColor } from '../src/formats/images/decode';
import { parseNpy } from '../src/formats/npy';
import { computeMedian, splitRows } from './support/clouds';
import { computeSurf } from './support/frames';
import { DATA, hasData, readData } from './support/shared';

const cases = (hasData ? readdirSync(`${DATA}/golden/surf`) : [])
  .flatMap((name) => [
    [name, ''],
    [name, '-upright'],
  ])
  .filter(([name, variant]) => existsSync(`${DATA}/golden/surf/${name}/keypoints${variant}.npy`));

describe.runIf(hasData)('OpenCV', () => {
  it.for(cases)('has the keypoints and descriptors that we find in %s%s', async ([name, variant], { annotate }) => {
    const read = (file, length) =>
      splitRows(parseNpy(readData(`golden/surf/${name}/${file}${variant}.npy`)).values, length);
    const { data: colors, ...size } = await decodeColor(readData(`golden/surf/${name}/gray.png`));
    const [actual] = await computeSurf([{ ...size, colors }], variant !== '');
    const [keypoints, descriptors] = [read('keypoints', 7), read('descriptors', 64)];
    const cosines = keypoints.flatMap(([x, y, diameter], k) => {
      const same = actual.find(
        (keypoint) =>
          Math.hypot(keypoint.x - x, keypoint.y - y) <= 1 && Math.abs(keypoint.size - diameter) <= 0.1 * diameter,
      );
      return same ? sum(descriptors[k].map((value, i) => value * same.descriptor[i])) : [];
    });
    await annotate(
      `found ${cosines.length} of ${keypoints.length} (we have ${actual.length}), median cosine ${computeMedian(cosines)}`,
    );
    expect(cosines.length / keypoints.length).toBeGreaterThan(0.95);
    expect(actual.length / keypoints.length).toBeLessThan(1.05);
    expect(computeMedian(cosines)).toBeGreaterThan(0.98);
  });
});
