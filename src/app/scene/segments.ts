import type { Vec3 } from '../../data/cloud';
import type { SceneResult } from '../store/state';

/** After Okabe and Ito, and Tol. Each segment has its label too. */
const PALETTE: Vec3[] = [
  [230, 159, 0],
  [86, 180, 233],
  [34, 185, 141],
  [240, 120, 40],
  [204, 121, 167],
  [100, 143, 255],
  [160, 170, 40],
  [170, 135, 240],
];

export interface SegmentStyle {
  /** The object's, if it is known. */
  name?: string;
  /** Its name, or else its number. */
  title: string;
  tint: Vec3;
  color: string;
}

export function getTint(index: number): Vec3 {
  return PALETTE[index % PALETTE.length];
}

export function listSegmentStyles({ segments }: SceneResult): SegmentStyle[] {
  return segments.map(({ ranking: { verdict, lists } }, s) => {
    const name = verdict?.known ? lists[0][0]?.item.object : undefined;
    const tint = getTint(s);
    return { name, title: name ?? `${verdict ? 'Unknown' : 'Segment'} ${s + 1}`, tint, color: `rgb(${tint})` };
  });
}
