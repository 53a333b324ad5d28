// An export of 3D Scanner App has depth_N.png, conf_N.png and a camera frame_N.json for each frame, and frame_N.jpg for some.
import { basename, dirname, join } from 'pathe';
import type { FramePaths } from './entry';

/** The camera file of a depth image, if it is named as in an export. */
export function getScannerCameraPath(depth: string): string | undefined {
  const number = /^depth_(\d{5})\.png$/.exec(basename(depth))?.[1];
  return number && join(dirname(depth), `frame_${number}.json`);
}

/** Separates the frames of exports, those with colour if there are any, from the paths outside their directories. */
export function extractScannerFrames(paths: string[]): { frames: FramePaths[]; otherPaths: string[] } {
  const existing = new Set(paths);
  const found = paths.toSorted().flatMap((depth): FramePaths[] => {
    const camera = getScannerCameraPath(depth);
    if (!camera || !existing.has(camera) || existing.has(join(dirname(depth), 'camera.json'))) return [];
    const color = camera.replace(/json$/, 'jpg');
    return [{ color: existing.has(color) ? color : undefined, depth, camera }];
  });
  const framesByDirectory = Map.groupBy(found, ({ depth }) => dirname(depth));
  return {
    frames: [...framesByDirectory.values()].flatMap((all) =>
      all.some(({ color }) => color) ? all.filter(({ color }) => color) : all,
    ),
    otherPaths: paths.filter((path) => !framesByDirectory.has(dirname(path))),
  };
}
