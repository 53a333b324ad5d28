import fitSurfelsKernel from '#shaders/verification/fit_surfels.wgsl';
import { Surfel } from '#shaders/verification/surfel.wgsl';
import sampleRegionsKernel from '#shaders/verification/tracking/sample_regions.wgsl';
import type { Vec3 } from '../../data/cloud';
import type { Frame } from '../../data/frame';
import { packCamera } from '../../geometry/pixel-runs';
import type { Scope } from '../../gpu/scope';
import { createWholeFrameCamera } from '../camera';
import { estimateWhites, type RangeImage } from '../range-image';

/** In metres. A region that is nearer than this covers the whole image. */
const MIN_DEPTH = 0.05;

/** A ball in the camera's frame, in metres. */
export interface Region {
  centre: Vec3;
  radius: number;
}

/**
 * Uploads a frame, and returns a function that draws the parts of it that show some regions. The image has no seeds and no
 * labels, and the host reads none of the frame's depths.
 */
export function createRegionRenderer(scope: Scope, frame: Frame): (regions: Region[]) => RangeImage {
  const hasColor = frame.colors !== null;
  const frameArgs = {
    camera: scope.upload(Float32Array.from(packCamera(frame))),
    frameWidth: frame.width,
    frameHeight: frame.height,
    depths: scope.uploadBytes(frame.depth),
    frameColors: scope.uploadBytes(frame.colors ?? new Uint8Array()),
  };
  const whites = frame.colors ? estimateWhites(frame.colors, null) : Array(8).fill(0);
  return (regions) => {
    const depths = regions.map(({ centre }) => Math.max(MIN_DEPTH, centre[2]));
    const camera = createWholeFrameCamera(frame, Math.min(...depths) / Math.abs(frame.camera.fx));
    const { centre, focal, width, height } = camera;
    const discs = regions.flatMap(({ centre: [x, y], radius }, i) => [
      centre[0] + (focal * x) / depths[i],
      centre[1] + (focal * y) / depths[i],
      // A ball away from the optical axis projects to an ellipse, of which this is the longer semi-axis.
      (focal * radius * Math.hypot(x, y, depths[i])) / depths[i] ** 2,
      0,
    ]);
    const threads = width * height;
    const args = {
      ...frameArgs,
      lens: scope.upload(Float32Array.of(...centre, width, height, focal, 0)),
      discs: scope.upload(Float32Array.from(discs)),
      discCount: regions.length,
      samples: scope.createBuffer(2 * threads),
      surfels: scope.createBuffer(Surfel.words * threads),
    };
    scope.dispatch(sampleRegionsKernel, args, { threads, constants: { HAS_COLOR: Number(hasColor) } });
    scope.dispatch(fitSurfelsKernel, args, { threads, cost: 1500 });
    const { lens, surfels } = args;
    const seeds = scope.createBuffer(0);
    const imageArgs = { lens, surfels, seeds, seedCount: 0, scanHasColor: Number(hasColor) };
    return { camera, kind: 'scene', hasColor, whites, args: imageArgs };
  };
}
