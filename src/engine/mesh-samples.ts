import type { Cloud } from '../data/cloud';
import { getMesh } from '../data/mesh';
import type { Source } from '../data/source';
import { sampleSurface } from '../geometry/surface-samples';
import type { MeshSamples } from './api';

/** About a millimetre apart on an object that fits a hand. */
const SAMPLE_COUNT = 30_000;

export async function sampleMesh(source: Source): Promise<MeshSamples | null> {
  const mesh = getMesh(source);
  if (!mesh) return null;
  const { positions, normals, colors, area } = await sampleSurface(mesh, SAMPLE_COUNT);
  const cloud: Cloud = { kind: 'cloud', positions, colors, origin: mesh.origin, viewpoint: [0, 0, 0], outward: true };
  return { cloud, normals, spacing: Math.sqrt(area / SAMPLE_COUNT) };
}
