import type { Units } from '../data/cloud';
import { InputError } from '../data/errors';
import type { Camera } from '../data/frame';
import { assertWithinLimit, MAX_FILE_BYTES } from '../data/limits';
import { getVertexCloud } from '../data/mesh';
import { readFrame } from '../formats/datasets/frame-files';
import { findPathIgnoringCase } from '../formats/datasets/names';
import type { ReadFile } from '../formats/datasets/read';
import { readGeometryFile, readMeshFile } from '../formats/meshes/read';
import type { Host } from './host';
import { assertKnownKeys } from './options';
import {
  type Cloud,
  type FileSource,
  type Frame,
  isFile,
  type Mesh,
  toBlob,
  validateFrameOverrides,
  validateUnits,
} from './scans';

type CameraNumbers = Omit<Camera, 'depthScale'> & Partial<Camera & { width: number; height: number }>;

/** Two cameras, whose images are not aligned. `camera` is the depth camera. */
interface CameraRig {
  camera: CameraNumbers;
  colorCamera: CameraNumbers;
  /** In metres. */
  depthToColor: { rotation: number[][]; translation: number[] } | number[];
}

export interface FrameFiles {
  /** PNG, JPEG or PPM. Without it, the frame has no colour. */
  color?: FileSource;
  /** 16-bit PNG or PGM, TIFF or `.npy`. Floats are metres. */
  depth: FileSource;
  /** An image that is black outside the object. */
  mask?: FileSource;
  /** Its numbers, a camera file, or a preset such as `kinect` or `tum`. In Node, the `camera.json` beside `depth` by default. */
  camera?: CameraNumbers | CameraRig | FileSource;
  /** Depth units in a metre, instead of the camera's. */
  depthScale?: number;
  /** Whether the images are rectified, where the camera file allows both readings. */
  rectified?: boolean;
}

export async function readCloudFile(host: Host, file: FileSource, options: { units?: Units } = {}): Promise<Cloud> {
  assertKnownKeys(options, ['units'], 'option');
  const { read, registerFile } = createFileResolver(host);
  const { cloud } = await readGeometryFile(registerFile(file, 'cloud'), read, 'vertices');
  return { ...cloud, units: validateUnits(options.units), file: getFileName(file) };
}

export interface MeshOptions {
  units?: Units;
  /** The materials and textures of a mesh that is not read from a path, by the names that it gives them. */
  files?: Record<string, Exclude<FileSource, string>>;
}

export async function readMeshFiles(host: Host, file: FileSource, options: MeshOptions = {}): Promise<Mesh> {
  assertKnownKeys(options, ['units', 'files'], 'option');
  const { read, registerFile } = createFileResolver(host);
  const path = registerFile(file, 'mesh');
  const sideFiles = new Map(Object.entries(options.files ?? {}));
  const readAny: ReadFile = async (name, readOptions) => {
    const contents = sideFiles.get(findPathIgnoringCase(name, sideFiles.keys()) ?? '');
    if (contents) return toBlob(contents).bytes();
    // Contents have no directory, so they name no file on the disk.
    if (name !== path && typeof file !== 'string') throw new InputError('was not among the files');
    return read(name, readOptions);
  };
  const meshFile = await readMeshFile(path, readAny);
  return {
    ...getVertexCloud(meshFile.mesh),
    ...meshFile,
    units: validateUnits(options.units),
    file: getFileName(file),
  };
}

/** A mesh, unless the file is a cloud or a sensor's export. */
export async function readObjectFile(host: Host, path: string, units?: Units): Promise<Cloud | Mesh> {
  const { cloud, mesh, nominalUnits, notices } = await readGeometryFile(path, host.readFile, 'auto');
  return { ...cloud, ...(mesh && { mesh, nominalUnits }), notices, units, file: path };
}

export async function readFrameFiles(host: Host, files: FrameFiles): Promise<Frame> {
  assertKnownKeys(files, ['color', 'depth', 'mask', 'camera', 'depthScale', 'rectified'], 'option');
  const { color, depth, mask, depthScale, rectified } = files;
  validateFrameOverrides(files);
  const camera = files.camera ?? (typeof depth === 'string' ? host.findCameraFile(depth) : undefined);
  const { read, registerFile } = createFileResolver(host);
  const paths = {
    color: color ? registerFile(color, 'color') : undefined,
    depth: registerFile(depth, 'depth'),
    mask: mask && registerFile(mask, 'mask'),
    camera: camera && registerFile(isFile(camera) ? camera : new Blob([JSON.stringify(camera)]), '(camera)'),
    depthScale,
    rectified,
  };
  const onDisk = [color, depth, mask, camera].filter((file) => typeof file === 'string');
  return {
    ...(await readFrame(paths, read)).frame,
    file: getFileName(color ?? depth),
    ...(onDisk[0] && { paths: onDisk }),
  };
}

function getFileName(file: FileSource): string | undefined {
  return typeof file === 'string' ? file : (file as Partial<File> | undefined)?.name;
}

/** The readers take paths, so contents are given one. */
function createFileResolver(host: Host): { read: ReadFile; registerFile: (file: FileSource, role: string) => string } {
  const contents = new Map<string, Exclude<FileSource, string>>();
  return {
    registerFile(file, role) {
      if (typeof file === 'string') return file;
      const name = getFileName(file);
      const path = name?.includes('.') && !contents.has(name) ? name : role;
      contents.set(path, file);
      return path;
    },
    async read(path, options) {
      if (!contents.has(path)) return host.readFile(path, options);
      const blob = toBlob(contents.get(path) as Blob);
      assertWithinLimit(MAX_FILE_BYTES, blob.size, 'bytes');
      return blob.bytes();
    },
  };
}
