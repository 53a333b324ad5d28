import type { MeshSamples } from '../../client';
import type { Vec3 } from '../../data/cloud';
import { type Lens, projectRay } from '../../data/frame';
import { composePoses, createTranslation, type Pose } from '../../data/pose';

/** A mesh in a scan. */
export interface PlacedMesh {
  samples: MeshSamples;
  /** Takes the mesh's own coordinates into the scan's. */
  pose: Pose;
  tint: Vec3;
}

const OPACITY = 0.7;
/** The brightness of a surface that is seen edge-on. */
const AMBIENT_LIGHT = 0.3;
/** In pixels. It bounds the time for a mesh that fills the image. */
const MAX_SPLAT_RADIUS = 5;

/** Blends the meshes into `image`, each shaded in its tint and lit from the camera. */
export function drawMeshes(image: ImageData, lens: Lens, meshes: PlacedMesh[]): ImageData {
  if (meshes.length === 0) return image;
  const { width, height, data } = image;
  const depths = new Float32Array(width * height).fill(Number.POSITIVE_INFINITY);
  const original = data.slice();
  for (const { samples, pose, tint } of meshes) {
    const { cloud, normals, spacing } = samples;
    const matrix = composePoses(pose, createTranslation(cloud.origin));
    const rotate = (values: Float32Array, i: number, row: number): number =>
      matrix[4 * row] * values[i] + matrix[4 * row + 1] * values[i + 1] + matrix[4 * row + 2] * values[i + 2];
    for (let i = 0; i < normals.length; i += 3) {
      const x = rotate(cloud.positions, i, 0) + matrix[3];
      const y = rotate(cloud.positions, i, 1) + matrix[7];
      const z = rotate(cloud.positions, i, 2) + matrix[11];
      if (z <= 0) continue;
      const facing =
        (x * rotate(normals, i, 0) + y * rotate(normals, i, 1) + z * rotate(normals, i, 2)) /
        Math.sqrt(x * x + y * y + z * z);
      const light = OPACITY * (AMBIENT_LIGHT + (1 - AMBIENT_LIGHT) * Math.abs(facing));
      const [u, v] = projectRay(lens, x / z, y / z);
      const radius = Math.min(MAX_SPLAT_RADIUS, Math.max(0.7, (spacing * Math.abs(lens.fx)) / z));
      for (let row = Math.max(0, Math.ceil(v - radius)); row <= Math.min(height - 1, v + radius); row++) {
        for (let column = Math.max(0, Math.ceil(u - radius)); column <= Math.min(width - 1, u + radius); column++) {
          const pixel = row * width + column;
          if (z >= depths[pixel]) continue;
          depths[pixel] = z;
          for (let channel = 0; channel < 3; channel++)
            data[4 * pixel + channel] = (1 - OPACITY) * original[4 * pixel + channel] + light * tint[channel];
        }
      }
    }
  }
  return image;
}
