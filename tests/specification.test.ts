// What software adapters tolerate, and the WGSL specification does not. `npm run test:sanitize` applies the same checks to every test.
import { afterEach, describe, expect, it, vi } from 'vitest';
import { createCloud } from '../src/data/cloud';
import { range, sum } from '../src/data/lists';
import { extractSurf } from '../src/features/surf/surf';
import { loadImages } from '../src/geometry/images';
import { Gpu } from '../src/gpu/gpu';
import { extractFeatures } from '../src/methods/set-distances/features';
import { DEFAULT_SETTINGS } from '../src/methods/settings';
import { openEngine } from '../src/node/index';
import { loadShader, readShaderSources } from '../tools/shaders';
import { createWavyCloud, splitRows } from './support/clouds';
import { createTestFrame } from './support/frames';
import { findComponentWrites, openSanitizedDevice } from './support/sanitizer';

const { device, takeFaults } = await openSanitizedDevice();
const gpu = new Gpu(device);

describe('the sanitizer', () => {
  it('reports an index out of bounds inside select, and an undefined argument', async () => {
    const code = `var<storage, read_write> values: array<f32>;
      @compute @workgroup_size(1) fn main() {
        let zero = values[0];
        values[1] = select(values[u32(zero) + 64u], atan2(zero, 1.0), true) + sqrt(zero) + values[u32(zero) + 63u];
      }`;
    const { kernel } = await loadShader({ 'faulty.wgsl': code }, 'faulty.wgsl');
    await gpu.run((scope) => scope.dispatch(kernel, { values: scope.createBuffer(64) }, { groups: 1 }));
    expect(await takeFaults()).toEqual(['faulty: values[u32(zero) + 64u]', 'faulty: atan2(zero, 1.0)']);
  });

  it('reports component writes to shared vectors alone', () => {
    const code = `var<workgroup> vectors: array<vec4u, 2>; var<workgroup> words: array<u32, 4>;
      fn write(lane: u32) { var own = vec4u(); own[lane] = 1u; words[lane] = 1u; vectors[0][lane] = 1u; vectors[1].x++; }`;
    expect(findComponentWrites(code)).toEqual(['vectors[0][lane]', 'vectors[1].x']);
  });
});

it('no kernel writes one component of a shared vector', async () => {
  const sources = readShaderSources();
  const writes = [];
  for (const path in sources) {
    const { kernel } = await loadShader(sources, path);
    if (kernel) writes.push(...findComponentWrites(kernel.code).map((text) => `${path}: ${text}`));
  }
  expect(writes).toEqual([]);
});

describe('no kernel reads out of bounds or passes an undefined argument', () => {
  afterEach(async () => expect(await takeFaults()).toEqual([]));

  it.each(['pfhrgb', 'shotcolor'])('in %s, on a lattice that fills its last tile', async (descriptor) => {
    const lattice = range(256).flatMap((i) => [(i % 16) / 256, (i >> 4) / 256, 0.5]);
    for (const cloud of [createCloud(lattice), ...range(8).map((seed) => createWavyCloud(seed, 96))]) {
      const { keypoints } = await extractFeatures(gpu, cloud, { descriptor, settings: DEFAULT_SETTINGS });
      expect(keypoints.length).toBeGreaterThan(0);
    }
  });

  it.each([false, true])('in SURF, with gradients along the axes (upright: %s)', async (upright) => {
    const frame = createTestFrame(250, 190, (x, y) => 255 * Number(x % 24 < 9 && y % 24 < 9) * (1 - x / 500));
    const counts = [];
    for (const width of [200, 225, 250]) {
      const mask = new Uint8Array(frame.depth.length).map((_, pixel) => pixel % 250 < width);
      const { keypoints } = await gpu.run((scope) =>
        extractSurf(scope, loadImages(scope, [{ ...frame, mask }]), { threshold: 10, upright }),
      );
      counts.push(keypoints[0].length);
    }
    // A smaller buffer is padded, and a workgroup takes three keypoints.
    expect(counts).toContainEqual(expect.toSatisfy((count) => count > 64 && count % 3 > 0));
  });

  it('in the demo, by the default methods and the papers’', async () => {
    const engine = await openEngine({ device });
    const { views, queries } = await engine.simulate();
    const gallery = await engine.openGallery();
    await gallery.enroll(views.filter(({ object, place }) => object === 'polka dot mug' || place === 'kitchen'));
    for (const method of [undefined, 'pfhrgb:d1', 'pfhrgb:d2', 'shotcolor:d7'])
      expect((await gallery.recognize(queries.object, { method })).matches[0].object).toBe('polka dot mug');
    expect((await gallery.detect(queries.scene)).objects).toHaveLength(3);
    for (const method of [undefined, 'scene-spin', 'scene-d2'])
      expect((await gallery.locate(queries.place, { method })).matches[0].place).toBe('kitchen');
    await engine.close();
  }, 300_000);

  it('in PFHRGB, where the kernel that writes the neighbours finds more than were counted', async () => {
    const { createShaderModule } = device;
    using enlarge = vi.spyOn(device, 'createShaderModule').mockImplementation(({ label, code }) =>
      createShaderModule({
        label,
        code: code.includes('= Member(') ? code.replace('radius * radius', '4.0 * $&') : code,
      }),
    );
    const options = {
      descriptor: 'pfhrgb',
      settings: { ...DEFAULT_SETTINGS, descriptorRadius: 0.015 },
      keypoints: [0],
    };
    const { descriptors } = await extractFeatures(new Gpu(device), createWavyCloud(1, 3000), options);
    expect(enlarge.mock.calls.filter(([{ code }]) => /= Member\(.*radius \* radius/s.test(code))).toHaveLength(1);
    // Each half sums to 100 only if exactly as many neighbours are written as were counted.
    expect(splitRows(descriptors, 125).map(sum)).toEqual([expect.closeTo(100, 3), expect.closeTo(100, 3)]);
  });
});
