import { availableParallelism, tmpdir } from 'node:os';
import { GpuError } from '../data/errors';
import { type Adapter, openAdapter } from '../gpu/device';
import { supportsLongLoops } from '../gpu/self-check';
import { findSoftwareDrivers, hasAvx512, mayHaveGpu } from './drivers';
import { throttlePolling } from './polling';

const MAX_OVERSUBSCRIBED_CORES = 4;
const DRIVER_VARIABLES = ['VK_DRIVER_FILES', 'VK_ICD_FILENAMES'];

/** Dawn destroys a device once the instance that made it is collected. */
const instances: GPU[] = [];

/** Opens a GPU through Dawn; failing that, a software Vulkan driver. A driver that the user has set is the only one tried. */
export async function openNodeAdapter(): Promise<Adapter> {
  const { create, globals } = await import('webgpu');
  Object.assign(globalThis, globals);
  // Mesa warns on standard error without it.
  process.env.XDG_RUNTIME_DIR ??= tmpdir();
  // Lavapipe stops at 256 bits by itself, and counts pairs 1.5 times as fast with 512.
  if (hasAvx512()) process.env.LP_NATIVE_VECTOR_WIDTH ??= '512';
  // It also assigns each thread equal numbers of workgroups, so with one thread a core, uneven work leaves cores idle.
  if (availableParallelism() <= MAX_OVERSUBSCRIBED_CORES)
    process.env.LP_NUM_THREADS ??= String(2 * availableParallelism());

  const userVariable = DRIVER_VARIABLES.find((name) => process.env[name]);
  for (const manifest of userVariable ? [null] : listDriverCandidates()) {
    if (manifest) process.env.VK_ICD_FILENAMES = manifest;
    const instance = create([]);
    instances.push(instance);
    const adapter = await openAdapter(instance);
    if (manifest) delete process.env.VK_ICD_FILENAMES;
    if (!adapter) continue;
    if (adapter.software) throttlePolling(adapter.device);
    if (!adapter.software || (await supportsLongLoops(adapter.device))) return adapter;
    adapter.device.destroy();
  }
  throw new GpuError(
    userVariable
      ? `The Vulkan driver in ${userVariable} (${process.env[userVariable]}) gave no usable adapter`
      : "Found no GPU and no software Vulkan driver. Install your GPU's Vulkan driver, or Chromium and the Vulkan loader (Debian: apt install chromium libvulkan1)",
  );
}

/** Null means the system's drivers. Without a GPU, they print errors and load libraries that conflict with lavapipe. */
function listDriverCandidates(): (string | null)[] {
  return mayHaveGpu() ? [null, ...findSoftwareDrivers()] : [...findSoftwareDrivers(), null];
}
