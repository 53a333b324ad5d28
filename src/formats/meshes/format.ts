import { InputError } from '../../data/errors';
import { parsePlyHeader } from '../clouds/ply-header';
import { hasPlyFaces } from './ply';
import { hasBinaryStlSize } from './stl';

const HEAD_BYTES = 16_384;
const EXPORT_ADVICE = 'Export it as STL, OBJ, PLY or GLB';

export const MESH_FILE = /\.(stl|obj|glb|gltf)$/i;
/** Files that hold a model in a format that is not read. */
const UNSUPPORTED_MODEL_FILE =
  /\.(step|stp|iges|igs|sldprt|sldasm|ipt|f3d|fcstd|x_t|3dm|3mf|3ds|dae|fbx|usd[acz]?|blend|off|wrl)$/i;

export type MeshFormat = 'ply' | 'binary-stl' | 'ascii-stl' | 'obj' | 'gltf';

/** From the contents, or where they are not conclusive from `path`. Undefined for a file that has no faces to offer. */
export function detectMeshFormat(bytes: Uint8Array, path: string): MeshFormat | undefined {
  if (bytes.length === 0) throw new InputError('is empty');
  if (hasBinaryStlSize(bytes)) return 'binary-stl';
  const head = new TextDecoder().decode(bytes.subarray(0, HEAD_BYTES)).trimStart();
  if (/^ply\s/i.test(head)) return hasPlyFaces(parsePlyHeader(bytes)) ? 'ply' : undefined;
  if (head.startsWith('glTF') || (head.startsWith('{') && /\.gltf$|"accessors"/i.test(`${head} ${path}`)))
    return 'gltf';
  if (head.startsWith('ISO-10303-21'))
    throw new InputError(`is a STEP file, which holds CAD surfaces and no triangles. ${EXPORT_ADVICE}`);
  const extension = UNSUPPORTED_MODEL_FILE.exec(path)?.[1].toUpperCase();
  if (extension) throw new InputError(`is in the ${extension} format, which is not supported. ${EXPORT_ADVICE}`);
  if (MESH_FILE.test(path)) {
    if (head.startsWith('version https://git-lfs'))
      throw new InputError('is a Git LFS pointer, not the mesh. Fetch the file with git lfs pull');
    if (bytes[0] * bytes[1] === 0xff * 0xfe) throw new InputError('is UTF-16 text. Save it as UTF-8');
  }
  const isText = !head.includes('\0');
  if (isText && /^solid\b.*\bfacet\s+normal\b/is.test(head)) return 'ascii-stl';
  if (/\.stl$/i.test(path)) return isText ? 'ascii-stl' : 'binary-stl';
  if (/\.obj$/i.test(path) || (isText && /^[ \t]*(v([ \t]+[-+.\d]\S*){3}|mtllib )/m.test(head))) return 'obj';
  if (/\.(glb|gltf)$/i.test(path)) throw new InputError('has neither the header of a GLB file nor the JSON of glTF');
}
