import unpackColors from '#shaders/geometry/unpack_colors.wgsl';
import type { ColorFrame } from '../data/frame';
import type { Scope } from '../gpu/scope';

/** Frames of one size on the GPU. */
export interface Images {
  frames: ColorFrame[];
  area: number;
  /** What `images.wgsl` needs, and a packed colour for each pixel. */
  args: { width: number; height: number; frameCount: number; colors: GPUBuffer };
}

export function loadImages(scope: Scope, frames: ColorFrame[]): Images {
  const { width, height } = frames[0];
  const area = width * height;
  const colors = scope.createBuffer(area * frames.length);
  for (const [f, frame] of frames.entries()) {
    const args = { frameColors: scope.uploadBytes(frame.colors), colors, firstPixel: f * area, pixelCount: area };
    scope.dispatch(unpackColors, args, { threads: area });
  }
  return { frames, area, args: { width, height, frameCount: frames.length, colors } };
}
