import { createVec3, type Vec3 } from '../data/cloud';
import type { Camera, ColorFrame } from '../data/frame';
import { range, sum } from '../data/lists';
import type { Pose } from '../data/pose';
import type { Launch } from '../gpu/kernel';
import type { Scope } from '../gpu/scope';

export interface ImageFormat {
  width: number;
  height: number;
  focal: number;
}

/** A camera in a world with y up: its x, y and z axes, and its position. */
export interface Viewpoint {
  axes: Vec3[];
  position: Vec3;
}

/** The arguments of `sensor.wgsl`. */
type SensorArguments = ImageFormat & { frameCount: number; pixels: GPUBuffer; viewpoints: GPUBuffer };

export function createCamera({ width, height, focal }: ImageFormat): Camera {
  return { fx: focal, fy: focal, cx: (width - 1) / 2, cy: (height - 1) / 2, depthScale: 1000 };
}

/** The axes of a level camera that is turned left from −z and then tilted down, in degrees. */
export function computeCameraAxes(turn: number, tilt: number): Vec3[] {
  const [a, e] = [turn, tilt].map((degrees) => (degrees * Math.PI) / 180);
  return [
    [Math.cos(a), 0, -Math.sin(a)],
    [Math.sin(a) * Math.sin(e), -Math.cos(e), Math.cos(a) * Math.sin(e)],
    [-Math.sin(a) * Math.cos(e), -Math.sin(e), -Math.cos(a) * Math.cos(e)],
  ];
}

/** The true pose: from the world's frame to the camera's. */
export function computeCameraPose({ axes, position }: Viewpoint): Pose {
  return [...axes.flatMap((axis) => [...axis, -sum(axis.map((value, i) => value * position[i]))]), 0, 0, 0, 1];
}

/** Runs a scene's ray caster for each viewpoint. The same scene and viewpoint always give the same frame. */
export async function renderSensorFrames(
  scope: Scope,
  format: ImageFormat,
  viewpoints: Viewpoint[],
  castRays: (sensor: SensorArguments, launch: Launch) => void,
): Promise<ColorFrame[]> {
  const { width, height } = format;
  const area = width * height;
  const threads = viewpoints.length * area;
  const pixels = scope.createBuffer(2 * threads);
  const encoded = viewpoints.map(({ axes, position }) =>
    packVectors([...axes, position], { 3: Math.round(1e5 * Math.abs(sum(position))) }),
  );
  const sensor = {
    ...format,
    frameCount: viewpoints.length,
    pixels,
    viewpoints: scope.upload(Uint32Array.from(encoded.flat())),
  };
  castRays(sensor, { threads, cost: 3000 });
  const words = await scope.readWords(pixels, 2 * threads);
  return range(viewpoints.length).map((s) => {
    const frameWords = words.subarray(2 * s * area, 2 * (s + 1) * area);
    return {
      kind: 'frame',
      width,
      height,
      colors: new Uint8Array(3 * area).map((_, i) => frameWords[2 * Math.floor(i / 3)] >> (8 * (i % 3))),
      depth: new Uint16Array(area).map((_, i) => frameWords[2 * i + 1]),
      mask: new Uint8Array(area).map((_, i) => frameWords[2 * i + 1] >> 16),
      camera: createCamera(format),
    };
  });
}

/** The words of a struct of `vec3f`, in which some are followed by a `u32`. */
export function packVectors(vectors: Vec3[], integersAfter: Record<number, number>): number[] {
  return vectors.flatMap((vector, i) => [...new Uint32Array(Float32Array.from(vector).buffer), integersAfter[i] ?? 0]);
}

/** Of 0xRRGGBB. */
export function convertToLinearColor(color: number): Vec3 {
  return createVec3((channel) => (((color >> (16 - 8 * channel)) & 255) / 255) ** 2.2);
}
