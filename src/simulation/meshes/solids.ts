import type { Vec3 } from '../../data/cloud';
import { range } from '../../data/lists';
import type { Mesh } from '../../data/mesh';
import { buildMesh } from '../../formats/meshes/build';

/** In millimetres: an angle with unequal legs and a gusset, so that no rotation maps it to itself. */
const BRACKET_OUTLINE = [0, 0, 75, 0, 75, 12, 30, 12, 14, 28, 14, 48, 0, 48];
const BRACKET_WIDTH = 0.032;

/** A plain machined part, in metres. */
export function createBracket(): Mesh {
  return createPrism(
    BRACKET_OUTLINE.map((value) => value / 1000),
    [0, BRACKET_WIDTH],
  );
}

export function createBox([x0, y0, z0]: Vec3, [x1, y1, z1]: Vec3, color: Vec3): Mesh {
  const box = createPrism([x0, y0, x1, y0, x1, y1, x0, y1], [z0, z1]);
  return { ...box, colors: new Uint8Array(box.positions.length).map((_, i) => color[i % 3]) };
}

/** Extrudes a counter-clockwise `outline` of x, y pairs along z. */
export function createPrism(outline: number[], zRange: [number, number]): Mesh {
  const count = outline.length / 2;
  const corners = range(count);
  const faces = [
    corners.toReversed(),
    corners.map((i) => count + i),
    ...corners.map((i) => [i, (i + 1) % count, count + ((i + 1) % count), count + i]),
  ];
  return buildMesh({
    coordinates: Float64Array.from(
      zRange.flatMap((z) => corners.flatMap((i) => [outline[2 * i], outline[2 * i + 1], z])),
    ),
    vertexIndices: Int32Array.from(faces.flat()),
    polygonSizes: Int32Array.from(faces, (face) => face.length),
  });
}
