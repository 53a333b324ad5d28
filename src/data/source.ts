import type { Cloud, Vec3 } from './cloud';
import { InputError } from './errors';
import { type ColorFrame, type Frame, findValidPixels } from './frame';
import { assertWithinLimit, MAX_UNTHINNED_POINTS } from './limits';
import { countTriangles, getMesh } from './mesh';

/** The engine's input: a cloud, or a frame that is unprojected into one. */
export type Source = Cloud | Frame;

/** What a gallery keeps of an object's source in its listing, so that a query need not read the source. */
export interface SourceHeader {
  hasColor: boolean;
  /** The diameter in metres, which helps to infer the units of other clouds. */
  size: number;
  /** Absent for a frame. */
  cloud?: Pick<Cloud, 'origin' | 'viewpoint' | 'outward'>;
}

export function countPoints(source: Source): number {
  return source.kind === 'cloud' ? source.positions.length / 3 : findValidPixels(source).length;
}

export function copySource(source: Source): Source {
  if (source.kind === 'cloud') return structuredClone(source);
  // `structuredClone` takes twice as long for the images.
  const { depth, colors, ...rest } = source;
  return { ...structuredClone(rest), depth: new Uint16Array(depth), colors: colors && new Uint8Array(colors) };
}

/** The counts that listings show. Only a mesh has `triangleCount`. */
export function countElements(source: Source): { pointCount: number; triangleCount?: number } {
  const mesh = getMesh(source);
  return { pointCount: countPoints(source), ...(mesh && { triangleCount: countTriangles(mesh) }) };
}

/** A place is recognised from its image, every pixel of which may become a point. */
export function requirePlaceFrame(source: Source): ColorFrame {
  if (source.kind !== 'frame')
    throw new InputError('is a cloud, but places are recognised from colour and depth images');
  if (!source.colors) throw new InputError('has no colour image, but places are recognised from colour and depth');
  assertWithinLimit(MAX_UNTHINNED_POINTS, source.depth.length, 'pixels');
  return source as ColorFrame;
}

/** What a source's positions are relative to. */
export function getOrigin(source: Source): Vec3 {
  return source.kind === 'cloud' ? source.origin : [0, 0, 0];
}
