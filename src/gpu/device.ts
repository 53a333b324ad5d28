import { GpuError } from '../data/errors';

export interface Adapter {
  device: GPUDevice;
  name: string;
  /** Whether the shaders run on the CPU. */
  software: boolean;
}

/** Opens the fastest available adapter, or returns null if there is none. */
export async function openAdapter(gpu: GPU | undefined): Promise<Adapter | null> {
  const adapter = await gpu?.requestAdapter({ powerPreference: 'high-performance' });
  if (!adapter) return null;
  const { maxBufferSize, maxStorageBufferBindingSize } = adapter.limits;
  const { vendor, architecture, device: model, description } = adapter.info;
  const name = model || description || `${vendor} ${architecture}`;
  try {
    const device = await adapter.requestDevice({
      requiredLimits: { maxBufferSize, maxStorageBufferBindingSize },
      requiredFeatures: adapter.features.has('timestamp-query') ? ['timestamp-query'] : [],
    });
    return { device, name, software: isSoftware(device) };
  } catch (error) {
    throw new GpuError(`${name} could not be opened: ${(error as Error).message}`);
  }
}

export function isSoftware({ adapterInfo: info }: GPUDevice): boolean {
  return (
    info?.isFallbackAdapter ||
    /llvmpipe|swiftshader/i.test([info?.device, info?.description, info?.architecture].join())
  );
}

/** Chromium's software adapter, whose compiler hardly optimises. */
export function isSwiftShader({ adapterInfo }: GPUDevice): boolean {
  return adapterInfo?.architecture === 'swiftshader';
}
