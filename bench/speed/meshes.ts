import { writeFileSync } from 'node:fs';
import { join } from 'pathe';
import { range } from '../../src/data/lists';
import { computeDisplacement } from '../../src/data/pose';
import { createMesh, openEngine, readMesh } from '../../src/node/index';
import { encodeFrame } from '../../src/simulation/files';
import { DATA } from '../data';
import { timeOpencvPoses } from '../peers';
import { type Timing, timeRepeatedly } from '../timing';
import { timeCommand } from './command';
import type { Context } from './context';

/** A grid of n × n quads has 2n² triangles. */
const GRID_SIDES = { '20,000': 100, '2,000,000': 1000 };
/** In metres. */
const MAX_POSE_ERROR = 0.005;
const REQUIRED_GPU_SECONDS = 0.015;

export async function timeMeshPoses({ full, temporaryDirectory }: Context): Promise<Timing[]> {
  const set = join(DATA, 'models/ycbv');
  return [
    {
      job: 'evaluate poses on ycbv',
      ...(await timeCommand(() => ['evaluate', 'poses', set, '--json'])),
      peer: "OpenCV's point pairs, credited with every core",
      peerSeconds: timeOpencvPoses(set, join(temporaryDirectory, 'opencv.csv'), full),
      peerDidPart: !full,
      required: { speedup: 3 },
    },
  ];
}

/** One shape at two triangle counts. The finer must be found in at most twice the time. */
export async function timeMeshSizes({ device, software, temporaryDirectory }: Context): Promise<Timing[]> {
  const engine = await openEngine({ device });
  const scene = await engine.simulateScene([createMesh({ ...createLumpySphere(100), units: 'mm' })]);
  const { color, depth } = encodeFrame(scene.frame);
  const frameFiles = { color, depth, camera: JSON.stringify(scene.frame.camera) };
  const frameArguments = (['color', 'depth', 'camera'] as const).flatMap((role) => {
    const path = join(temporaryDirectory, `${role}.${role === 'camera' ? 'json' : 'png'}`);
    writeFileSync(path, frameFiles[role]);
    return [`--${role}`, path];
  });

  const rows: Timing[][] = [];
  for (const [count, side] of Object.entries(GRID_SIDES)) {
    const meshPath = join(temporaryDirectory, `${side}.stl`);
    writeFileSync(meshPath, encodeStl(createLumpySphere(side)));
    let galleryCount = 0;
    const getGalleryPath = (index: number): string => join(temporaryDirectory, `${side}-${index}.gallery`);
    const enrolment = await timeCommand(() => ['enroll', meshPath, '--gallery', getGalleryPath(galleryCount++)]);
    const command = await timeCommand(() => ['detect', ...frameArguments, '--gallery', getGalleryPath(0)]);
    const gallery = await engine.openGallery();
    await gallery.enroll({ scan: await readMesh(meshPath) });
    const library = await timeRepeatedly(async () => {
      const { objectPose } = (await gallery.detect(scene.frame)).objects.find(({ object }) => object) ?? {};
      if (!objectPose || computeDisplacement(objectPose, scene.objects[0].objectPose) > MAX_POSE_ERROR)
        throw new Error(`The mesh of ${count} triangles was not found`);
    });
    await gallery.close();
    rows.push([
      { job: `Enrol an STL file of ${count} triangles`, ...enrolment },
      { job: `Find a mesh of ${count} triangles`, ...command, note: 'simulated' },
      {
        job: `Find a mesh of ${count} triangles`,
        through: 'library',
        ...library,
        note: 'simulated',
        required: software ? undefined : { seconds: REQUIRED_GPU_SECONDS },
      },
    ]);
  }
  await engine.close();
  const [coarse, fine] = rows;
  return [
    ...coarse,
    ...fine.map((row, i) => (i > 0 ? { ...row, required: { seconds: 2 * Number(coarse[i].warm) } } : row)),
  ];
}

/** A closed surface without symmetries, about 150 mm across. */
function createLumpySphere(side: number): { positions: Float32Array; indices: Uint32Array } {
  const positions = new Float32Array(3 * side * (side + 1));
  for (let i = 0; i < positions.length / 3; i++) {
    const [longitude, colatitude] = [(2 * Math.PI * (i % side)) / side, (Math.PI * Math.floor(i / side)) / side];
    const [x, y, z] = [
      Math.sin(colatitude) * Math.cos(longitude),
      Math.sin(colatitude) * Math.sin(longitude),
      Math.cos(colatitude),
    ];
    const radius = 55 + 10 * Math.sin(5 * x + 1) * Math.cos(4 * y) + 8 * Math.sin(6 * z + 3 * y);
    positions.set([1.3 * radius * x, radius * y, 0.8 * radius * z], 3 * i);
  }
  const indices = new Uint32Array(6 * side * side);
  for (const i of range(side * side)) {
    const next = i - (i % side) + ((i + 1) % side);
    indices.set([i, i + side, next, next, i + side, next + side], 6 * i);
  }
  return { positions, indices };
}

function encodeStl({ positions, indices }: ReturnType<typeof createLumpySphere>): Buffer {
  const file = Buffer.alloc(84 + (50 * indices.length) / 3);
  file.writeUInt32LE(indices.length / 3, 80);
  for (const [corner, vertex] of indices.entries())
    for (let axis = 0; axis < 3; axis++)
      file.writeFloatLE(positions[3 * vertex + axis], 96 + 50 * Math.floor(corner / 3) + 12 * (corner % 3) + 4 * axis);
  return file;
}
