import gatherKernel from '#shaders/gpu/gather.wgsl';
import type { Scope } from './scope';

/** Copies the rows at `indices`, `width` words each, into a new buffer. */
export function gatherRows(scope: Scope, rows: GPUBuffer, width: number, indices: Uint32Array): GPUBuffer {
  const gathered = scope.createBuffer(indices.length * width);
  const args = { rows, indices: scope.upload(indices), gathered, indexCount: indices.length, width };
  scope.dispatch(gatherKernel, args, { threads: indices.length * width });
  return gathered;
}
