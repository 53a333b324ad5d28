import { range } from '../../data/lists';

/** w, x, y and z, as in a PCD file's `VIEWPOINT`. */
export type Quaternion = number[];

export const NO_ROTATION: Quaternion = [1, 0, 0, 0];

/** The row-major 3 × 3 rotation matrix. */
export function convertToMatrix(quaternion: Quaternion): number[] {
  const [w, x, y, z] = normalize(quaternion);
  return [
    [1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)],
    [2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)],
    [2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)],
  ].flat();
}

export function convertToQuaternion([xx, xy, xz, yx, yy, yz, zx, zy, zz]: number[]): Quaternion {
  // Each row is the quaternion times one of its components, so the row with the largest diagonal is the most precise.
  const rows = [
    [1 + xx + yy + zz, zy - yz, xz - zx, yx - xy],
    [zy - yz, 1 + xx - yy - zz, xy + yx, xz + zx],
    [xz - zx, xy + yx, 1 - xx + yy - zz, yz + zy],
    [yx - xy, xz + zx, yz + zy, 1 - xx - yy + zz],
  ];
  return normalize(rows[range(4).reduce((a, b) => (rows[b][b] > rows[a][a] ? b : a))]);
}

function normalize(quaternion: Quaternion): Quaternion {
  const length = Math.hypot(...quaternion);
  return length > 0 ? quaternion.map((value) => value / length) : NO_ROTATION;
}
