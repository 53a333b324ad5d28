import { Surface } from '#shaders/features/landmarks/surface.wgsl';
import writeSurfacesKernel from '#shaders/features/landmarks/write_surfaces.wgsl';
import type { Scope } from '../../gpu/scope';
import type { DownsampledFrames } from './downsample';

/** Storage for the surfaces of surface.wgsl, one in each slot. */
export function allocateSurfaceSlots(scope: Scope, slotCount: number): GPUBuffer {
  return scope.createBuffer(Surface.words * slotCount);
}

/** Writes the surface of frame f to slot `slots[f]` of `surfaces`. */
export function describeSurfaces(
  scope: Scope,
  { args }: DownsampledFrames,
  surfaces: GPUBuffer,
  slots: number[],
): void {
  const threads = ((Surface.words - Surface.offsets.cells) / 2) * slots.length;
  scope.dispatch(writeSurfacesKernel, { ...args, surfaces, slots: scope.upload(Uint32Array.from(slots)) }, { threads });
}

export function readSurface(scope: Scope, surfaces: GPUBuffer, slot: number): Promise<Uint32Array> {
  return scope.readWords(surfaces, Surface.words, Surface.words * slot);
}

export function writeSurface(scope: Scope, surfaces: GPUBuffer, slot: number, words: Uint32Array): void {
  scope.write(surfaces, words, Surface.words * slot);
}
