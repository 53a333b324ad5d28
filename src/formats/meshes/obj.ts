import { InputError } from '../../data/errors';
import { assertWithinLimit, MAX_POINTS, MAX_TRIANGLES } from '../../data/limits';
import { Scanner } from '../clouds/scanner';
import type { Polygons } from './build';
import { type ObjMaterial, readMaterials } from './mtl';
import { NumberList } from './number-list';
import type { SideFiles } from './side-files';

const MAX_MATERIAL_LIBRARIES = 1000;

export async function parseObj(bytes: Uint8Array, sideFiles: SideFiles): Promise<Polygons> {
  const { libraries, materialNames, uvTable, uvIndices, ...polygons } = scanStatements(bytes);
  assertWithinLimit(MAX_MATERIAL_LIBRARIES, libraries.length, 'material files');
  const materials = await readMaterials(libraries, materialNames, sideFiles);
  const hasTexture = uvTable.length > 0 && materials.some(({ texture }) => texture);
  if (hasTexture)
    return { ...polygons, colors: null, materials, uvs: resolveUvs(polygons, materials, uvTable, uvIndices) };
  // Vertex colours replace a material's colour.
  return polygons.colors ? polygons : { ...polygons, materials };
}

function scanStatements(bytes: Uint8Array) {
  const scanner = new Scanner(bytes);
  const coordinates = new NumberList(Float64Array);
  const [colors, uvTable] = [0, 1].map(() => new NumberList(Float32Array));
  const [vertexIndices, uvIndices, polygonSizes, materialIndices] = [0, 1, 2, 3].map(() => new NumberList(Int32Array));
  const libraries = new Set<string>();
  const materialNames = new Map<string, number>();
  const values = new Float64Array(7);
  let materialName = '';

  /** A backslash continues a statement on the next line. */
  const advanceCell = (): boolean => {
    while (scanner.nextCell() && !scanner.startsComment()) {
      if (!scanner.isKeyword('\\')) return true;
      scanner.nextLine();
    }
    return false;
  };
  const readValues = (minCount: number): number => {
    let count = 0;
    while (count < values.length && advanceCell()) values[count++] = scanner.readNumber();
    if (count < minCount) throw new InputError(`its line ${scanner.line} has ${count} of ${minCount} numbers`);
    return count;
  };
  /** Positive indices count from 1, and negative ones back from the latest item. */
  const resolveIndex = (index: number, count: number): number =>
    index < 0 ? Math.max(-1, count + index) : Math.min(index - 1, 2 ** 31 - 1);

  for (; scanner.nextLine() && scanner.nextCell(); scanner.skipLine()) {
    if (scanner.isKeyword('v')) {
      const count = readValues(3);
      for (let i = 0; i < 3; i++) coordinates.push(values[i]);
      for (let i = 3; count >= 6 && i < 6; i++) colors.push(values[i]);
      assertWithinLimit(MAX_POINTS, coordinates.length / 3, 'vertices or more');
    } else if (scanner.isKeyword('vt')) {
      const count = readValues(1);
      uvTable.push(values[0]);
      uvTable.push(count > 1 ? values[1] : 0);
    } else if (scanner.isKeyword('f')) {
      let size = 0;
      for (; advanceCell(); size++) {
        scanner.readSlashedIntegers(values);
        vertexIndices.push(resolveIndex(values[0], coordinates.length / 3));
        uvIndices.push(resolveIndex(values[1], uvTable.length / 2));
      }
      if (size < 3) throw new InputError(`its line ${scanner.line} has a face of ${size} vertices`);
      polygonSizes.push(size);
      materialIndices.push(materialNames.getOrInsert(materialName, materialNames.size));
      assertWithinLimit(MAX_TRIANGLES, polygonSizes.length, 'faces or more');
    } else if (scanner.isKeyword('usemtl')) materialName = scanner.readRestOfLine();
    else if (scanner.isKeyword('mtllib')) libraries.add(scanner.readRestOfLine());
  }
  return {
    coordinates: coordinates.toArray(),
    colors: colors.length === coordinates.length ? convertColors(colors.toArray()) : null,
    vertexIndices: vertexIndices.toArray(),
    polygonSizes: polygonSizes.toArray(),
    materialIndices: materialIndices.toArray(),
    uvIndices: uvIndices.toArray(),
    uvTable: uvTable.toArray(),
    libraries: [...libraries].filter(Boolean),
    materialNames: [...materialNames.keys()],
  };
}

/** Vertex colours run up to 1 or to 255. */
function convertColors(values: Float32Array): Uint8Array {
  const scale = values.some((value) => value > 2) ? 1 : 255;
  return new Uint8Array(new Uint8ClampedArray(values.map((value) => value * scale)).buffer);
}

function resolveUvs(
  { polygonSizes, materialIndices }: Record<'polygonSizes' | 'materialIndices', Int32Array>,
  materials: ObjMaterial[],
  uvTable: Float32Array,
  uvIndices: Int32Array,
): Float32Array {
  const uvs = new Float32Array(2 * uvIndices.length);
  for (let polygon = 0, corner = 0; polygon < polygonSizes.length; polygon++) {
    const { scale, offset } = materials[materialIndices[polygon]];
    for (const end = corner + polygonSizes[polygon]; corner < end; corner++) {
      uvs[2 * corner] = uvTable[2 * uvIndices[corner]] * (scale?.[0] ?? 1) + (offset?.[0] ?? 0);
      uvs[2 * corner + 1] = 1 - uvTable[2 * uvIndices[corner] + 1] * (scale?.[1] ?? 1) - (offset?.[1] ?? 0);
    }
  }
  return uvs;
}
