import { GpuError } from '../data/errors';
import type { Kernel } from './kernel';

export interface Pipeline {
  pipeline: GPUComputePipeline;
  layout: GPUBindGroupLayout;
}

/** Compiles each kernel once for each set of constant values. Compilations run concurrently with other work. */
export class PipelineCache {
  private readonly pipelines = new Map<string, Promise<Pipeline>>();

  constructor(private readonly device: GPUDevice) {}

  get(kernel: Kernel, constants: Record<string, number> = {}): Promise<Pipeline> {
    const key = kernel.name + JSON.stringify(constants);
    return this.pipelines.getOrInsertComputed(key, () => this.compile(kernel, constants));
  }

  private compile({ name: label, code }: Kernel, constants: Record<string, number>): Promise<Pipeline> {
    const module = this.device.createShaderModule({ label, code });
    const compilation = this.device
      .createComputePipelineAsync({ label, layout: 'auto', compute: { module, constants } })
      .then(
        (pipeline) => ({ pipeline, layout: pipeline.getBindGroupLayout(0) }),
        (error) => Promise.reject(new GpuError(`${label} did not compile: ${error.message}`)),
      );
    // A run may be cancelled before it waits for this.
    compilation.catch(() => undefined);
    return compilation;
  }
}
