import { expect, it, onTestFinished, vi } from 'vitest';
import { withEngine } from '../src/cli/with-engine';
import { Gpu } from '../src/gpu/gpu';
import { openNodeAdapter } from '../src/node/adapter';
import { createWavyCloud } from './support/clouds';

/** A `Gpu` whose devices can be lost on demand. */
async function createLosableGpu() {
  const devices = [];
  const reopen = async () => devices[devices.push((await openNodeAdapter()).device) - 1];
  const loseDevice = () => devices.at(-1).destroy();
  onTestFinished(loseDevice);
  return { gpu: new Gpu(await reopen(), reopen), devices, loseDevice };
}

it('repeats a run on a new device, and builds resident buffers there again', async () => {
  const { gpu, devices, loseDevice } = await createLosableGpu();
  let buildCount = 0;
  const resident = gpu.createResident((scope) => scope.upload(Uint32Array.of(7, ++buildCount)));
  const read = async (scope) => [...(await scope.readWords(await resident.get(), 2))];
  expect([await gpu.run(read), await gpu.run(read)].flat()).toEqual([7, 1, 7, 1]);
  const interrupted = gpu.run((scope) => {
    if (devices.length === 1) loseDevice();
    return read(scope);
  });
  expect(await interrupted).toEqual([7, 2]);
});

it('rejects work that loses every device, and serves the next run', async () => {
  const { gpu, loseDevice } = await createLosableGpu();
  const read = (scope) => scope.readWords(scope.upload(Uint32Array.of(7)), 1);
  await expect(gpu.run((scope) => loseDevice() ?? read(scope))).rejects.toThrow('was lost 3 times');
  expect(await gpu.run(read)).toEqual(Uint32Array.of(7));
});

it('does not repeat a run that fails for another reason', async () => {
  const { gpu, devices } = await createLosableGpu();
  await expect(gpu.run(() => Promise.reject(new Error('bad input')))).rejects.toThrow('bad input');
  expect(devices).toHaveLength(1);
});

it('resumes a command’s job with the same result, and reports the loss', async () => {
  using errorLog = vi.spyOn(console, 'error').mockImplementation(() => {});
  const describeHills = (engine) => engine.describe(createWavyCloud(1), { descriptor: 'shotcolor' });
  await withEngine(async (engine) => {
    const expected = await describeHills(engine);
    const { createCommandEncoder } = GPUDevice.prototype;
    let encoderCount = 0;
    using _encoder = vi.spyOn(GPUDevice.prototype, 'createCommandEncoder').mockImplementation(function () {
      if (++encoderCount === 2) this.destroy();
      return createCommandEncoder.call(this);
    });
    expect(await describeHills(engine)).toEqual(expected);
  });
  expect(errorLog).toHaveBeenCalledWith(expect.stringContaining('Resuming on a new one'));
});
