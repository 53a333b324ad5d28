import type { Evidence } from './answer';
import type { Pose } from './pose';
import type { Extent } from './regions';
import type { View } from './view';

/** A view of an object that was cut out of a video. */
export interface Keyframe {
  view: View;
  /** Takes it into the gallery view by which the object was found. */
  pose: Pose;
}

/** Where an object is expected in a scan. */
export interface PosePrediction {
  view: View;
  keyframes: Keyframe[];
  /** They take `view` into the scan. The first is its pose if it has not moved, and the last the likeliest. */
  poses: Pose[];
  /** Of the object's last sighting. A much lower score suggests that it lies elsewhere. */
  score: number;
  /** The correlation of the patterns at that sighting. Null without colour. */
  print: number | null;
  /** Whether the last search found other rotations that fit as well. */
  isSymmetric: boolean;
  /** Whether it was seen in the previous scan. */
  isActive: boolean;
}

/** An object that was found near its predicted pose. */
export interface Sighting {
  /** Takes the prediction's view into the scan. */
  pose: Pose;
  /** The gallery view that fitted best, which may show another side of the object, and its own pose. */
  match?: { view: View; pose: Pose };
  /** Higher is better. It compares poses of one object. */
  score: number;
  /** Whether no view or keyframe shows the side that now faces the sensor. */
  needsKeyframe?: boolean;
  /** The fields of a detection that each scan renews. */
  measures: Pick<Extent, 'points' | 'pixels'> &
    Partial<Pick<Extent, 'centroid'>> & { residual: number; visibleFraction: number; evidence: Evidence };
}
