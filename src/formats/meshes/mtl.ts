import { dirname, join } from 'pathe';
import { createVec3, type Vec3 } from '../../data/cloud';
import { assertWithinLimit, MAX_TABLE_BYTES } from '../../data/limits';
import { parseNumber } from '../clouds/scanner';
import { getStem } from '../datasets/names';
import type { Appearance } from './build';
import type { SideFiles } from './side-files';

/** An option of `map_Kd`, which comes before the file name. */
const TEXTURE_OPTION =
  /^-(?:([ost]|mm)((?:\s+[-+]?[\d.]+(?:e[-+]?\d+)?(?=\s)){1,3})|(?:blend[uv]|bm|boost|cc|clamp|imfchan|texres|type)\s+\S+)\s+/i;

interface MaterialDefinition {
  color?: Vec3;
  texture?: { name: string; libraryPath: string };
  /** Of u and v. */
  scale?: number[];
  offset?: number[];
}

export type ObjMaterial = Appearance & Pick<MaterialDefinition, 'scale' | 'offset'>;

/** The material of each of `names`, from the arguments of an OBJ file's `mtllib` lines. '' names faces without one. */
export async function readMaterials(
  libraries: string[],
  names: string[],
  sideFiles: SideFiles,
): Promise<ObjMaterial[]> {
  const definitions = new Map<string, MaterialDefinition>();
  for (const library of libraries) {
    const files = await findLibraries(library, sideFiles);
    if (files.length === 0) sideFiles.reportMissing(`its material file "${library}" was not found`);
    for (const { path, bytes } of files) parseMtl(bytes, path, definitions);
  }
  const soleDefinition = definitions.size === 1 && names.length === 1 ? [...definitions.values()][0] : undefined;
  return Array.fromAsync(names, async (name) => {
    const { color = [1, 1, 1], texture: file, scale, offset } = definitions.get(name) ?? soleDefinition ?? {};
    const texture = file ? await sideFiles.readTexture(file.name, file.libraryPath) : null;
    // Exporters write an arbitrary Kd beside a texture.
    return { color: file ? [1, 1, 1] : color, texture, scale, offset } satisfies ObjMaterial;
  });
}

/** An argument is one name with spaces, or several names. A renamed pair of files still shares its stem. */
async function findLibraries(argument: string, sideFiles: SideFiles): Promise<{ path: string; bytes: Uint8Array }[]> {
  const renamed = join(dirname(argument), `${getStem(sideFiles.path)}.mtl`);
  for (const names of [[argument], argument.split(/(?<=\.mtl"?)\s+/i), [renamed]]) {
    const files = await Array.fromAsync(names, (name) => sideFiles.findFile(name));
    if (files.some(Boolean)) return files.filter((file) => file !== undefined);
  }
  return [];
}

function parseMtl(bytes: Uint8Array, libraryPath: string, definitions: Map<string, MaterialDefinition>): void {
  assertWithinLimit(MAX_TABLE_BYTES, bytes.length, 'bytes in a material file');
  const parseNumbers = (text: string): number[] => text.trim().split(/\s+/, 3).map(parseNumber) as number[];
  let material: MaterialDefinition = {};
  for (const line of new TextDecoder().decode(bytes).split(/[\r\n]+/)) {
    const keyword = line.trim().split(/\s/, 1)[0].toLowerCase();
    let argument = line.trim().slice(keyword.length).trim();
    if (keyword === 'newmtl') {
      material = {};
      definitions.set(argument, material);
    } else if (keyword === 'kd') {
      const values = parseNumbers(argument);
      const scale = values.some((value) => value > 2) ? 1 / 255 : 1;
      if (Number.isFinite(values[0]))
        material.color = createVec3((i) => Math.min(1, Math.max(0, scale * (values[i] ?? values[0]) || 0)));
    } else if (keyword === 'map_kd') {
      for (let option = TEXTURE_OPTION.exec(argument); option; option = TEXTURE_OPTION.exec(argument)) {
        if (option[1] === 's') material.scale = parseNumbers(option[2]);
        if (option[1] === 'o') material.offset = parseNumbers(option[2]);
        argument = argument.slice(option[0].length);
      }
      if (argument) material.texture = { name: argument, libraryPath };
    }
  }
}
