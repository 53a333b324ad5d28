import type { Description } from '../../data/view';
import { IMAGE_DESCRIPTORS, SHAPE_DESCRIPTORS, type ShapeDescriptorName } from '../../features/place-descriptors';
import { type Codec, createKeypointCodec } from '../codec';
import type { Settings } from '../settings';
import type { Channel } from './variants';

/** A shape descriptor, and the detector of its keypoints. */
export interface ShapeConfig {
  shape: ShapeDescriptorName;
  on: Settings['shapeKeypoints'];
}

/** Point fusion needs both descriptors at the same keypoints. */
export function getShapeConfig(channel: Exclude<Channel, { kind: 'image' }>, settings: Settings): ShapeConfig {
  return { shape: channel.shape, on: channel.kind === 'point' ? 'surf' : settings.shapeKeypoints };
}

export function createImageCodec({ imageDescriptor, surfThreshold }: Settings): Codec<Description> {
  return createKeypointCodec([imageDescriptor, IMAGE_DESCRIPTORS[imageDescriptor].revision, surfThreshold].join(' '));
}

export function createShapeCodec({ shape, on }: ShapeConfig, s: Settings): Codec<Description> {
  const region = [s.regionRadius, s.regionSamples, s.regionNormalRadius, s.sampleSpacing, s.holeSize, s.seed];
  const detector = on === 'surf' ? createImageCodec(s).keys[0] : on;
  return createKeypointCodec([shape, SHAPE_DESCRIPTORS[shape].revision, ...region, 'on', detector].join(' '));
}
