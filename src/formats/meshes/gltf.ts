import {
  type Accessor,
  type Document,
  type Material,
  MathUtils,
  type mat4,
  type Node,
  Primitive,
  type vec3,
  type vec4,
} from '@gltf-transform/core';
import type { InstancedMesh, PBRSpecularGlossiness, Transform } from '@gltf-transform/extensions';
import { createVec3 } from '../../data/cloud';
import { InputError } from '../../data/errors';
import { cross, dot } from '../../data/framing';
import { assertWithinLimit, MAX_POINTS, MAX_TRIANGLES } from '../../data/limits';
import { computeOffsets, range, sum } from '../../data/lists';
import { applyPose, composePoses, IDENTITY } from '../../data/pose';
import type { Appearance, Polygons } from './build';
import { readGltfDocument } from './gltf-document';
import type { SideFiles } from './side-files';

const MAX_INSTANCES = 1_000_000;

/** A primitive in the scene. */
interface Instance {
  primitive: Primitive;
  positions: Accessor;
  /** Row-major and affine. */
  matrix: number[];
}

/** Merges the primitives of the default scene, each under its node's transform. */
export async function parseGltf(bytes: Uint8Array, sideFiles: SideFiles): Promise<Polygons> {
  try {
    const document = await readGltfDocument(bytes, sideFiles);
    return await mergeInstances(document, listInstances(document), sideFiles);
  } catch (error) {
    // The library validates little, so a damaged file fails with any kind of error.
    if (error instanceof InputError) throw error;
    throw new InputError(`is a damaged or unsupported glTF file (${(error as Error).message})`);
  }
}

function listInstances(document: Document): Instance[] {
  const root = document.getRoot();
  const scene = root.getDefaultScene() ?? root.listScenes()[0];
  const rootNodes = scene?.listChildren() ?? root.listNodes().filter((node) => !node.getParentNode());
  const matrices = new Map(rootNodes.map((node) => [node, transposeMatrix(node.getMatrix())]));
  // The iteration visits the entries that it adds.
  for (const [node, matrix] of matrices)
    for (const child of node.listChildren())
      matrices.getOrInsertComputed(child, () => composePoses(matrix, transposeMatrix(child.getMatrix())));

  const instances: Instance[] = [];
  for (const node of matrices.keys()) {
    for (const matrix of listNodeMatrices(node, matrices)) {
      for (const primitive of node.getMesh()?.listPrimitives() ?? []) {
        const positions = primitive.getAttribute('POSITION');
        if (positions) instances.push({ primitive, positions, matrix });
      }
      assertWithinLimit(MAX_INSTANCES, instances.length, 'primitives or more');
    }
  }
  return instances;
}

/** A skinned mesh is taken in its bind pose, in which all joints move it alike. */
function listNodeMatrices(node: Node, matrices: Map<Node, number[]>): number[][] {
  const skin = node.getSkin();
  const inverseBind = transposeMatrix(skin?.getInverseBindMatrices()?.getElement(0, []) ?? IDENTITY);
  const matrix = composePoses(matrices.get(skin?.listJoints()[0] ?? node) ?? IDENTITY, inverseBind);
  const batch = node.getExtension<InstancedMesh>('EXT_mesh_gpu_instancing');
  if (!batch) return [matrix];
  const count = batch.listAttributes()[0]?.getCount() ?? 0;
  assertWithinLimit(MAX_INSTANCES, count, 'instances');
  return range(count).map((i) => {
    const getValue = (name: string, fallback: number[]) => batch.getAttribute(name)?.getElement(i, []) ?? fallback;
    const local = MathUtils.compose(
      getValue('TRANSLATION', [0, 0, 0]) as vec3,
      getValue('ROTATION', [0, 0, 0, 1]) as vec4,
      getValue('SCALE', [1, 1, 1]) as vec3,
      [...IDENTITY] as mat4,
    );
    return composePoses(matrix, transposeMatrix(local));
  });
}

function transposeMatrix(matrix: number[]): number[] {
  return IDENTITY.map((_, i) => matrix[4 * (i % 4) + (i >> 2)]);
}

async function mergeInstances(document: Document, instances: Instance[], sideFiles: SideFiles): Promise<Polygons> {
  const vertexCounts = instances.map(({ positions }) => positions.getCount());
  const triangleCounts = instances.map(countInstanceTriangles);
  assertWithinLimit(MAX_POINTS, sum(vertexCounts), 'vertices');
  assertWithinLimit(MAX_TRIANGLES, sum(triangleCounts), 'triangles');
  const [vertexOffsets, triangleOffsets] = [vertexCounts, triangleCounts].map(computeOffsets);
  const coordinates = new Float64Array(3 * sum(vertexCounts));
  const hasColors = instances.some(({ primitive }) => primitive.getAttribute('COLOR_0'));
  const colors = new Uint8ClampedArray(hasColors ? coordinates.length : 0).fill(255);
  const vertexIndices = new Int32Array(3 * sum(triangleCounts));
  const uvs = new Float32Array(document.getRoot().listTextures().length > 0 ? 2 * vertexIndices.length : 0);
  const materialIndices = new Int32Array(sum(triangleCounts));
  const usedMaterials = new Map<Material | null, number>();
  // Colours are linear by the specification, but trimesh writes sRGB values unconverted.
  const encodeColor = /trimesh/.test(document.getRoot().getAsset().generator ?? '') ? Number : convertLinearToSrgb;

  const element: number[] = [];
  for (const [i, instance] of instances.entries()) {
    const { primitive, positions, matrix } = instance;
    const colorAccessor = primitive.getAttribute('COLOR_0');
    for (let vertex = 0, offset = 3 * vertexOffsets[i]; vertex < vertexCounts[i]; vertex++, offset += 3) {
      coordinates.set(applyPose(matrix, positions.getElement(vertex, element) as vec3), offset);
      colorAccessor?.getElement(vertex, element);
      for (let c = 0; colorAccessor && c < 3; c++) colors[offset + c] = 255 * encodeColor(element[c]);
    }
    const material = primitive.getMaterial();
    materialIndices.fill(
      usedMaterials.getOrInsert(material, usedMaterials.size),
      triangleOffsets[i],
      triangleOffsets[i + 1],
    );
    const corners = listCorners(instance);
    if (uvs.length > 0) writeUvs(primitive, corners, uvs.subarray(6 * triangleOffsets[i]));
    const rebased = corners.map((vertex) => (vertex >= 0 && vertex < vertexCounts[i] ? vertex + vertexOffsets[i] : -1));
    vertexIndices.set(rebased, 3 * triangleOffsets[i]);
  }

  const materials = await Array.fromAsync(usedMaterials.keys(), async (material): Promise<Appearance> => {
    const { factor, texture } = getBaseColor(material);
    const color = createVec3((c) => Math.min(1, Math.max(0, encodeColor(factor[c]) || 0)));
    if (!texture) return { color, texture: null };
    const embedded = texture.getImage()?.length ? (texture.getImage() as Uint8Array) : undefined;
    const name = embedded
      ? `image ${document.getRoot().listTextures().indexOf(texture)}`
      : decodeURIComponent(texture.getURI());
    const bytes = await sideFiles.readTexture(name, undefined, embedded);
    // trimesh gives every textured material a default grey.
    return { color: encodeColor === Number ? [1, 1, 1] : color, texture: bytes };
  });
  return {
    coordinates,
    vertexIndices,
    colors: hasColors ? new Uint8Array(colors.buffer) : null,
    uvs: uvs.length > 0 ? uvs : null,
    materials,
    materialIndices,
    hasTextures: document
      .getRoot()
      .listTextures()
      .some((texture) => texture.getImage()?.length),
  };
}

function countInstanceTriangles({ primitive, positions }: Instance): number {
  const count = (primitive.getIndices() ?? positions).getCount();
  const { TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN } = Primitive.Mode;
  if (primitive.getMode() === TRIANGLES) return Math.floor(count / 3);
  return [TRIANGLE_STRIP, TRIANGLE_FAN].includes(primitive.getMode()) ? Math.max(0, count - 2) : 0;
}

/** The primitive's vertex at each corner of its triangles. A mirroring transform reverses their winding. */
function listCorners(instance: Instance): Int32Array {
  const { primitive, matrix } = instance;
  const [mode, indices] = [primitive.getMode(), primitive.getIndices()?.getArray()];
  const [x, y, z] = range(3).map((row) => createVec3((column) => matrix[4 * row + column]));
  const isMirrored = dot(cross(x, y), z) < 0;
  return new Int32Array(3 * countInstanceTriangles(instance)).map((_, i) => {
    const triangle = Math.floor(i / 3);
    const isReversed = isMirrored !== (mode === Primitive.Mode.TRIANGLE_STRIP && triangle % 2 === 1);
    const corner = isReversed ? 2 - (i % 3) : i % 3;
    const isFanCentre = mode === Primitive.Mode.TRIANGLE_FAN && corner === 0;
    const index = isFanCentre ? 0 : (mode === Primitive.Mode.TRIANGLES ? 3 * triangle : triangle) + corner;
    return indices ? indices[index] : index;
  });
}

function getBaseColor(material: Material | null) {
  const legacy = material?.getExtension<PBRSpecularGlossiness>('KHR_materials_pbrSpecularGlossiness');
  if (legacy)
    return {
      factor: legacy.getDiffuseFactor(),
      texture: legacy.getDiffuseTexture(),
      info: legacy.getDiffuseTextureInfo(),
    };
  const factor = material?.getBaseColorFactor() ?? [1, 1, 1];
  return { factor, texture: material?.getBaseColorTexture(), info: material?.getBaseColorTextureInfo() };
}

function writeUvs(primitive: Primitive, corners: Int32Array, uvs: Float32Array): void {
  const { info } = getBaseColor(primitive.getMaterial());
  const transform = info?.getExtension<Transform>('KHR_texture_transform');
  const accessor = info && primitive.getAttribute(`TEXCOORD_${transform?.getTexCoord() ?? info.getTexCoord()}`);
  const [scale, offset, angle] = [
    transform?.getScale() ?? [1, 1],
    transform?.getOffset() ?? [0, 0],
    transform?.getRotation() ?? 0,
  ];
  const [cosine, sine] = [Math.cos(angle), Math.sin(angle)];
  const element: number[] = [];
  for (let i = 0; accessor && i < corners.length; i++) {
    const [u, v] = accessor.getElement(corners[i], element);
    uvs[2 * i] = offset[0] + cosine * scale[0] * u + sine * scale[1] * v;
    uvs[2 * i + 1] = offset[1] - sine * scale[0] * u + cosine * scale[1] * v;
  }
}

function convertLinearToSrgb(value: number): number {
  return value <= 0.0031308 ? 12.92 * value : 1.055 * value ** (1 / 2.4) - 0.055;
}
