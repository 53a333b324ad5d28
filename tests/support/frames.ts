import { range } from '../../src/data/lists';
import { extractSurf } from '../../src/features/surf/surf';
import { loadImages } from '../../src/geometry/images';
import { splitRows } from './clouds';
import { gpu } from './gpu';

/** A frame from functions of column and row. */
export function createTestFrame(width, height, getGrey, getDepth = () => 1000) {
  const mapPixels = (getValue) => range(width * height).map((i) => getValue(i % width, Math.floor(i / width)));
  return {
    kind: 'frame',
    width,
    height,
    colors: Uint8Array.from(mapPixels(getGrey).flatMap((grey) => [grey, grey, grey])),
    depth: Uint16Array.from(mapPixels(getDepth)),
    mask: null,
    camera: { fx: width, fy: width, cx: (width - 1) / 2, cy: (height - 1) / 2, depthScale: 1000 },
  };
}

/** Each frame's keypoints, with their descriptors. */
export function computeSurf(frames, upright = false, threshold = 100) {
  return gpu.run(async (scope) => {
    const { keypoints, rows } = await extractSurf(scope, loadImages(scope, frames), { threshold, upright });
    const descriptors = splitRows(await scope.readFloats(rows, 64 * keypoints.flat().length), 64);
    let next = 0;
    return keypoints.map((frameKeypoints) =>
      frameKeypoints.map((keypoint) => ({ ...keypoint, descriptor: descriptors[next++] })),
    );
  });
}
