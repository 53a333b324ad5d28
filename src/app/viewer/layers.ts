import type { Cloud, Vec3 } from '../../data/cloud';
import type { Pose } from '../../data/pose';

/** Layers that are drawn together. Its coordinates are those of a layer without a pose, origin included. */
export interface Pane {
  layers: Layer[];
  boxes?: Box[];
  /** The cloud that the view is centred on and turned to, if not the first layer's. It holds a sequence steady. */
  anchor?: Cloud;
}

/** The functions take a point's index. They are called a slice at a time, so that a huge cloud never stalls the page. */
export interface Layer {
  cloud: Cloud;
  normals?: Float32Array;
  /** Takes the cloud into its pane's coordinates. */
  pose?: Pose;
  /** Instead of the cloud's own colours. */
  getColor?: (point: number) => Vec3;
  /** Values to colour by, under the names of the view's scales. A point whose value is NaN is grey. */
  scalars?: Record<string, (point: number) => number>;
  /** The other points are shrunk and faded. */
  highlights?: (point: number) => boolean;
  /** In units of the points' spacing. */
  dotSize?: number;
}

export interface Box {
  label: string;
  min: Vec3;
  max: Vec3;
  /** Takes the box into its pane's coordinates. */
  pose?: Pose;
  /** A CSS colour. */
  color?: string;
  selected?: boolean;
  /** Draws it dashed. */
  dashed?: boolean;
  /** Makes the label a button. */
  onSelect?: (modifiers: { shiftKey: boolean }) => void;
}

/** How a scalar becomes a colour. */
export interface Scale {
  title: string;
  /** The values at the dark and at the bright end of the ramp. */
  domain: [number, number];
  /** What those ends stand for, with units. */
  ends: [string, string];
  /** Shown instead of the legend while no layer has the scalar. */
  hint?: string;
}

export interface PickedPoint {
  pane: number;
  layer: number;
  point: number;
  /** In the pane's coordinates. */
  position: Vec3;
}

/** Points of a pane's first layer. */
export interface Selection {
  pane: number;
  /** For each point, 1 if it is selected. */
  flags: Uint8Array;
  count: number;
}

export type Pixel = [number, number];

/** Where a position in a pane's coordinates appears in the view; null behind the camera. */
export type Project = (pane: number, position: Vec3) => Pixel | null;
