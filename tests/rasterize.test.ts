import { expect, test } from 'vitest';
import { getVec3 } from '../src/data/framing';
import { range } from '../src/data/lists';
import { applyPose, createTranslation } from '../src/data/pose';
import { rasterizeMeshes } from '../src/geometry/rasterize';
import { intersectTriangle, subtract } from './reference/meshes';
import { gpu } from './support/gpu';

const CAMERA = { fx: 40, fy: 44, cx: 19.3, cy: 14.6, width: 40, height: 30 };

test('rasterizeMeshes agrees with ray casting, also for triangles that reach behind the camera', async () => {
  const positions = Float32Array.from(range(9 * 6), (i) => Math.sin(i * i * 1.7) * 0.6);
  const mesh = { positions, indices: Uint32Array.from(range(18)), origin: [5, 0, 0] };
  const instances = [0.3, 1.5].map((z) => ({ mesh, pose: createTranslation([-5.1, 0.1, z]) }));
  const triangles = instances.flatMap(({ pose }) =>
    range(6).map((t) => range(3).map((k) => applyPose(pose, subtract(getVec3(positions, 3 * t + k), [-5, 0, 0])))),
  );
  expect(triangles.flat().some(([, , z]) => z < 0)).toBe(true);
  const [depths, ids] = await gpu.run((scope) => {
    const raster = rasterizeMeshes(scope, instances, CAMERA);
    return Promise.all([raster.readDepths(), scope.readWords(raster.triangleIds, 1200)]);
  });
  for (const pixel of range(1200)) {
    const ray = [((pixel % 40) - CAMERA.cx) / CAMERA.fx, (Math.floor(pixel / 40) - CAMERA.cy) / CAMERA.fy, 1];
    const hits = triangles.map((triangle) => intersectTriangle([0, 0, 0], ray, triangle));
    const nearest = Math.min(...hits);
    expect(depths[pixel]).toBeCloseTo(nearest === Infinity ? 0 : nearest, 4);
    expect(ids[pixel]).toBe(nearest === Infinity ? 0 : hits.indexOf(nearest) + 1);
  }
  expect(new Set(ids).size).toBeGreaterThan(4);
});
