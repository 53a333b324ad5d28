import { type Document, type GLTF, type JSONDocument, Logger, WebIO } from '@gltf-transform/core';
import {
  EXTMeshGPUInstancing,
  EXTMeshoptCompression,
  EXTTextureAVIF,
  EXTTextureWebP,
  KHRDracoMeshCompression,
  KHRMaterialsPBRSpecularGlossiness,
  KHRMeshQuantization,
  KHRTextureBasisu,
  KHRTextureTransform,
} from '@gltf-transform/extensions';
import { InputError } from '../../data/errors';
import { assertWithinLimit, MAX_TRIANGLES } from '../../data/limits';
import { sum } from '../../data/lists';
import { createDataView, createTruncationError } from '../clouds/columns';
import type { SideFiles } from './side-files';

const EXTENSIONS = [
  EXTMeshGPUInstancing,
  EXTMeshoptCompression,
  EXTTextureAVIF,
  EXTTextureWebP,
  KHRDracoMeshCompression,
  KHRMaterialsPBRSpecularGlossiness,
  KHRMeshQuantization,
  KHRTextureBasisu,
  KHRTextureTransform,
];
const GLB_MAGIC = 0x46546c67;
/** The key under which the library expects a GLB file's binary chunk. */
const GLB_BUFFER = '@glb.bin';
/** Of all accessors: a few attributes for each corner. */
const MAX_ACCESSOR_ELEMENTS = 12 * MAX_TRIANGLES;

/** Decodes a GLB or glTF file. It fetches nothing: external buffers come from `sideFiles`, and external images are empty. */
export async function readGltfDocument(bytes: Uint8Array, sideFiles: SideFiles): Promise<Document> {
  const { json, resources } = splitChunks(bytes);
  assertWithinLimit(MAX_ACCESSOR_ELEMENTS, sum((json.accessors ?? []).map(({ count }) => count)), 'accessor elements');
  for (const { uri } of json.buffers ?? []) {
    if (!uri || uri.startsWith('data:')) continue;
    const file = await sideFiles.findFile(decodeURIComponent(uri));
    if (!file) throw new InputError(`its buffer "${uri}" was not found`);
    resources[uri] = new Uint8Array(file.bytes);
  }
  for (const { uri } of json.images ?? []) if (uri && !uri.startsWith('data:')) resources[uri] = new Uint8Array();
  // Shading and lights change neither shape nor base colour.
  json.extensionsRequired = json.extensionsRequired?.filter((name) => !/^KHR_(materials|lights)_/.test(name));

  const io = new WebIO().setLogger(new Logger(Logger.Verbosity.SILENT)).registerExtensions(EXTENSIONS);
  if (json.extensionsUsed?.includes(KHRDracoMeshCompression.EXTENSION_NAME))
    io.registerDependencies({ 'draco3d.decoder': await createDracoDecoder() });
  if (json.extensionsUsed?.includes(EXTMeshoptCompression.EXTENSION_NAME)) {
    const { MeshoptDecoder } = await import('meshoptimizer/decoder');
    await MeshoptDecoder.ready;
    io.registerDependencies({ 'meshopt.decoder': MeshoptDecoder });
  }
  return io.readJSON({ json, resources });
}

function splitChunks(bytes: Uint8Array): JSONDocument {
  const parseJson = (text: Uint8Array): GLTF.IGLTF => JSON.parse(new TextDecoder().decode(text));
  const view = createDataView(bytes);
  if (view.getUint32(0, true) !== GLB_MAGIC) return { json: parseJson(bytes), resources: {} };
  const [version, length, jsonLength] = [4, 8, 12].map((offset) => view.getUint32(offset, true));
  if (version !== 2) throw new InputError(`is a GLB file of version ${version}. Export it as glTF 2.0`);
  if (length > bytes.length) throw createTruncationError(bytes.length, length, 'bytes');
  const json = parseJson(bytes.subarray(20, 20 + jsonLength));
  return { json, resources: { [GLB_BUFFER]: new Uint8Array(bytes.subarray(28 + jsonLength, length)) } };
}

async function createDracoDecoder(): Promise<unknown> {
  const { default: draco } = await import('draco3dgltf');
  // In Node the module finds its WebAssembly file. For a browser, the bundler resolves this URL.
  const locateFile = (): string => new URL('draco3dgltf/draco_decoder_gltf.wasm', import.meta.url).href;
  return draco.createDecoderModule('location' in globalThis ? { locateFile } : {});
}
