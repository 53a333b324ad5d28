import { InputError } from '../../data/errors';
import type { Camera } from '../../data/frame';
import type { Label } from '../../data/view';
import type { Entry } from './entry';

// The Washington RGB-D Object Dataset names each view <category>_<instance>_<video>_<frame>.

const VIEW_NAME = /^(([a-z][a-z_]*)_\d{1,2})_(\d)_(\d{1,4})$/i;
/** Videos 1, 2 and 4 are the low, middle and high camera. */
const TEST_VIDEO = 2;

/** The paper has about ten views of each video, which has about 200 frames. */
export const PAPER_FRAME_STEP = 20;

export function parseViewName(name: string): (Label & { video: number; frame: number }) | null {
  const parts = name.match(VIEW_NAME);
  return parts && { object: parts[1], category: parts[2], video: Number(parts[3]), frame: Number(parts[4]) };
}

/** A location file gives the crop's top left pixel in the full frame, counted from 1. */
export function getCropCamera(bytes: Uint8Array): Camera {
  const corner = new TextDecoder().decode(bytes.subarray(0, 256)).match(/^\s*(\d+)[\s,;]+(\d+)\s*$/);
  if (!corner) throw new InputError('is not a location file: it should hold a column and a row, such as 270,211');
  return { fx: 570.3, fy: 570.3, cx: 320 - Number(corner[1]), cy: 240 - Number(corner[2]), depthScale: 1000 };
}

/** The paper's protocol: two camera heights make the gallery, the third the queries, at every `step`th frame. */
export function splitByHeight(entries: Entry[], step: number): Entry[] {
  const split = entries.flatMap((entry): Entry[] => {
    const view = parseViewName(entry.name);
    if (!view)
      throw new InputError(`${entry.name}: the paper's protocol needs names like apple_1_2_41 (object, video, frame)`);
    return (view.frame - 1) % step === 0 ? [{ ...entry, split: view.video === TEST_VIDEO ? 'query' : 'gallery' }] : [];
  });
  if (!split.some((entry) => entry.split === 'query')) {
    throw new InputError(
      `The paper's protocol tests on video ${TEST_VIDEO}, of which none of frames 1, ${1 + step}, … was found`,
    );
  }
  return split;
}
