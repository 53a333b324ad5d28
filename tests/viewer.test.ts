import { Matrix4 } from 'three';
import { describe, expect, it } from 'vitest';
import { COLOR_RAMP } from '../src/app/viewer/color-ramp';
import { createColorScheme } from '../src/app/viewer/colouring';
import { LayerGeometry } from '../src/app/viewer/layer-geometry';
import { pickPoint } from '../src/app/viewer/picking';
import { getPointPosition } from '../src/app/viewer/transforms';
import { roundLengthDown } from '../src/app/viewer/units';
import { createCloud } from '../src/data/cloud';
import { range } from '../src/data/lists';
import { formatLength } from '../src/data/quantities';

describe('the viewer', () => {
  it('draws every point once, in slices that each span the cloud', () => {
    const count = 400_001;
    const cloud = { ...createCloud([]), positions: new Float32Array(3 * count).map((_, i) => Math.floor(i / 3)) };
    const layer = { cloud, highlights: (point) => point % 2 === 0 };
    const drawn = new LayerGeometry(layer, new Matrix4(), (point) => [point % 251, 0, 0]);
    expect(drawn.sliceCount).toBe(3);
    const times = new Uint8Array(count);
    for (const index of range(drawn.sliceCount)) {
      const { position, tint } = drawn.getSlice(index).geometry.attributes;
      const points = range(position.count).map((i) => position.getX(i));
      expect(points.at(-1) - points[0]).toBeGreaterThan(0.99 * count);
      const isPainted = (point, i) =>
        tint.array[4 * i] === point % 251 && tint.array[4 * i + 3] === (point % 2 ? 0 : 255);
      expect(points.every(isPainted)).toBe(true);
      for (const point of points) times[point]++;
    }
    expect(times.every((each) => each === 1)).toBe(true);
  });

  it('places a far-off layer by its row-major pose', () => {
    const cloud = createCloud([1000.5, 2, 3]);
    const pose = [0, -1, 0, 10, 1, 0, 0, -1000, 0, 0, 1, 0, 0, 0, 0, 1];
    expect(getPointPosition({ cloud, pose }, 0)).toEqual([8, 0.5, 3]);
  });

  it('picks the front dot under the pointer, else a point nearby, and nothing behind the camera', async () => {
    const toScreen = new Matrix4().set(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0);
    const at = (x, depth) => [x * depth, 0, depth];
    const targets = [[...at(50, 2), ...at(56, 0.9), ...at(90, -1)], at(51, 1)].map((positions) => ({
      positions,
      toScreen,
      dotRadius: 3,
    }));
    expect(await pickPoint(targets, [50, 0])).toEqual({ layer: 1, point: 0 });
    expect(await pickPoint(targets, [62, 0])).toEqual({ layer: 0, point: 1 });
    expect(await pickPoint(targets, [90, 0])).toBeNull();
  });

  it('colours by a scalar, with grey for NaN, and leaves a layer without it its own colours', () => {
    const cloud = createCloud([0, 0, 1, 1, 0, 1, 2, 0, 1], Uint8Array.from(range(9)));
    const pane = { layers: [{ cloud, scalars: { error: (point) => [0.02, 0, NaN][point] } }, { cloud }] };
    const { createColorizer, legend } = createColorScheme('error', [pane], {
      error: { title: 'Error', domain: [0.01, 0], ends: ['1 cm', '0'] },
    });
    const [far, near, unknown] = range(3).map(createColorizer(pane.layers[0], pane));
    expect([far, near, legend]).toEqual([COLOR_RAMP[0], COLOR_RAMP.at(-1), ['1 cm', '0']]);
    expect(Math.max(...unknown) - Math.min(...unknown)).toBeLessThan(20);
    expect(createColorizer(pane.layers[1], pane)(1)).toEqual([3, 4, 5]);
  });

  it('gives the scale bar a round length', () => {
    const lengths = [0.0031, 0.099, 0.1, 0.62, 19].map((metres) => formatLength(roundLengthDown(metres)));
    expect(lengths).toEqual(['2 mm', '5 cm', '10 cm', '50 cm', '10 m']);
  });
});
