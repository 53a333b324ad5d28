import type { Alignment, Pose } from './pose';
import type { PlaneEquation } from './regions';
import type { View } from './view';

export interface Match {
  view: View;
  distance: number;
  /** Present if the method estimated a pose and geometric verification accepted it. */
  alignment?: Alignment;
}

/** Whether the best match is accepted. */
export interface Verdict {
  known: boolean;
  /** From 0 to 1. A query is known from one half upwards. */
  confidence: number;
  /** Why an unknown query matches nothing, in words for the user. */
  reasons: string[];
  /** Where a view of an object was compared with the scan. */
  evidence?: Evidence;
}

/** How a view, projected at its pose, compares with a scan. The last three are null without colour. */
export interface Evidence {
  /** The shares of the view that lie on the scan's surface, behind it, and in the free space before it. */
  confirmed: number;
  hidden: number;
  contradicted: number;
  /** The share of the view's rim at which the scan has an edge. */
  outline: number;
  /** The correlation of the two patterns, from −1 to 1. */
  print: number | null;
  /** The typical difference of a point's colour. 0.1 is noise, and 1 is another colour. */
  colorDifference: number | null;
  /** The change of hue in radians, times the saturation. */
  hueShift: number | null;
}

export interface Answer {
  /** The best view of each object or place, nearest first. Empty if the query gives no descriptors. */
  matches: Match[];
  /** Null for the papers' methods. */
  verdict: Verdict | null;
  /** Camera to map, for a known place whose first match has a `cameraPose`. */
  cameraPose?: Pose;
}

export interface Recognition extends Answer {
  /** False if shape alone was compared, because the query or a view that it met lacks colour. */
  usedColor: boolean;
}

/** The things in an uncut scan. */
export interface Scene {
  /** With no gallery, they have neither matches nor a verdict. */
  detections: Answer[];
  /** For each point of the scene, an index into `detections`, or −1. A frame's points are its valid pixels. */
  labels: Int32Array;
  /** The supporting planes, in the scene's own coordinates. */
  planes: PlaneEquation[];
}
