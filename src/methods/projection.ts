import type { Evidence } from '../data/answer';
import type { Pose } from '../data/pose';

/** Some views, projected at their poses into one image of a scan. */
export interface Projection {
  /** The region of the scan around the views. RGBA, transparent where the scan has nothing. */
  image: { width: number; height: number; rgba: Uint8ClampedArray<ArrayBuffer> };
  /** One per match. Null where no pose fits. */
  views: (ProjectedView | null)[];
}

/**
 * The scan's surface is at the point, with its colour or another; before it; or behind it. A point is undecided where the
 * scan has no depth, or another slope.
 */
export type PointState = 'confirmed' | 'discolored' | 'hidden' | 'contradicted' | 'undecided';

export interface ProjectedView {
  /** Takes the view into the scan's frame. */
  pose: Pose;
  /** The points that face the camera, the farthest first. `color` is 0xRRGGBB. */
  points: { x: number; y: number; state: PointState; color: number }[];
  /** The distance between neighbouring points, in pixels. */
  spacing: number;
  /** Null if none of the view is confirmed. */
  evidence: Evidence | null;
}
