import { onTestFinished } from 'vitest';
import { Gpu } from '../../src/gpu/gpu';
import { openNodeAdapter } from '../../src/node/adapter';
import { openSanitizedDevice } from './sanitizer';

/** With no adapter this throws, and every test that needs one fails. */
export const { device, takeFaults } = await (process.env.SANITIZE ? openSanitizedDevice() : openNodeAdapter());
export const gpu = new Gpu(device);

/** Adapters for which kernels take different constants. */
export const ADAPTERS = { 'a GPU': { architecture: 'other' }, SwiftShader: { architecture: 'swiftshader' } };

/** Until the test ends, the device reports the `adapterInfo` of one of `ADAPTERS`. */
export function mockAdapterInfo(adapter) {
  const real = Object.getOwnPropertyDescriptor(device, 'adapterInfo');
  onTestFinished(() => Object.defineProperty(device, 'adapterInfo', real));
  Object.defineProperty(device, 'adapterInfo', { value: ADAPTERS[adapter], configurable: true });
}
