const floats = new Float32Array(3);
const bits = new Int32Array(floats.buffer);

/** For each vertex, the first vertex that has the same coordinates. */
export function weldVertices(coordinates: Float32Array | Float64Array): Uint32Array {
  const firstVertices = new Uint32Array(coordinates.length / 3);
  const shift = Math.clz32(firstVertices.length) - 1;
  const table = new Uint32Array(2 ** (32 - shift));
  const reference = coordinates.subarray(0, 3).map((value) => (Number.isFinite(value) ? value : 0));
  for (let vertex = 0, i = 0; i < coordinates.length; vertex++, i += 3) {
    firstVertices[vertex] = vertex;
    if (!Number.isFinite(coordinates[i] + coordinates[i + 1] + coordinates[i + 2])) continue;
    let hash = 0;
    for (let axis = 0; axis < 3; axis++) {
      // Adding 0 turns -0 into 0. The remainder keeps the digits that float32 drops.
      const offset = coordinates[i + axis] - reference[axis] + 0;
      floats[0] = offset;
      floats[1] = offset - floats[0];
      hash = Math.imul(hash ^ (hash >>> 15) ^ bits[0], 0x9e3779b1);
      hash = Math.imul(hash ^ (hash >>> 16) ^ bits[1], 0x2c1b3c6d);
    }
    let slot = hash >>> shift;
    for (; table[slot] > 0; slot = (slot + 1) & (table.length - 1)) {
      const j = 3 * (table[slot] - 1);
      const isEqual =
        coordinates[j] === coordinates[i] &&
        coordinates[j + 1] === coordinates[i + 1] &&
        coordinates[j + 2] === coordinates[i + 2];
      if (isEqual) break;
    }
    table[slot] ||= vertex + 1;
    firstVertices[vertex] = table[slot] - 1;
  }
  return firstVertices;
}
