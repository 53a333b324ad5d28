import type { Kernel } from './kernel';
import type { Pipeline } from './pipelines';

const UNIFORM_STRIDE = 256;
const MAX_CACHED_COUNT = 4096;

export type Arguments = Record<string, GPUBuffer | number>;

interface BoundDispatch {
  kernel: Kernel;
  args: Arguments;
  firstGroup: number;
}

/** Uploads the scalar arguments of a slice, and binds its buffers. Creating a bind group takes far longer than finding one. */
export class BindGroupCache {
  private readonly bindGroups = new Map<string, GPUBindGroup>();
  private readonly ids = new WeakMap<object, number>();
  private lastId = 0;
  private uniforms: { buffer: GPUBuffer; scalars: DataView<ArrayBuffer> } | undefined;

  constructor(private readonly device: GPUDevice) {}

  /** One uniform buffer serves all slices, since a write waits for what was submitted before it. */
  bindSlice(slice: BoundDispatch[], pipelines: Pipeline[]): GPUBindGroup[] {
    let parameterCount = 0;
    for (const { kernel } of slice) parameterCount += kernel.parameters.length;
    const { buffer, scalars } = this.getUniforms(parameterCount * UNIFORM_STRIDE);
    if (this.bindGroups.size > MAX_CACHED_COUNT) this.bindGroups.clear();
    let end = 0;
    const bindGroups = slice.map(({ kernel, args, firstGroup }, index) => {
      const start = end;
      let key = `${this.getId(pipelines[index])} ${start}`;
      for (const { name, type } of kernel.parameters) {
        const value = name === 'firstGroup' ? firstGroup : args[name];
        if (type === 'buffer') key += ` ${this.getId(value as GPUBuffer)}`;
        else {
          scalars[type === 'f32' ? 'setFloat32' : 'setUint32'](end, value as number, true);
          end += UNIFORM_STRIDE;
        }
      }
      return this.bindGroups.getOrInsertComputed(key, () => {
        let offset = start - UNIFORM_STRIDE;
        const entries = kernel.parameters.map(({ name, type }, binding): GPUBindGroupEntry => {
          if (type === 'buffer') return { binding, resource: { buffer: args[name] as GPUBuffer } };
          offset += UNIFORM_STRIDE;
          return { binding, resource: { buffer, offset, size: 4 } };
        });
        return this.device.createBindGroup({ layout: pipelines[index].layout, entries });
      });
    });
    this.device.queue.writeBuffer(buffer, 0, scalars.buffer, 0, end);
    return bindGroups;
  }

  clear(): void {
    this.uniforms?.buffer.destroy();
    this.uniforms = undefined;
    this.bindGroups.clear();
  }

  private getId(object: object): number {
    return this.ids.get(object) ?? this.ids.getOrInsert(object, ++this.lastId);
  }

  private getUniforms(minSize: number): NonNullable<BindGroupCache['uniforms']> {
    if (this.uniforms && this.uniforms.scalars.byteLength >= minSize) return this.uniforms;
    this.clear();
    const size = 2 * minSize;
    const buffer = this.device.createBuffer({ size, usage: GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST });
    this.uniforms = { buffer, scalars: new DataView(new ArrayBuffer(size)) };
    return this.uniforms;
  }
}
