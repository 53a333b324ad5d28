import { encode } from 'fast-png';
import type { ColorFrame } from '../data/frame';
import type { Gpu } from '../gpu/gpu';
import { type Shots, simulateViews } from './views';

export function encodeFrame({ width, height, colors, depth, mask }: ColorFrame): Record<string, Uint8Array> {
  return {
    color: encode({ width, height, data: colors, channels: 3 }),
    depth: encode({ width, height, data: depth, channels: 1, depth: 16 }),
    ...(mask && { mask: encode({ width, height, data: mask.map((inside) => inside && 255), channels: 1 }) }),
  };
}

/** The shots as a data set: PNG files in a directory for each object or place, and one `camera.json`. */
export async function simulateFiles(gpu: Gpu, shots: Shots, signal?: AbortSignal): Promise<Map<string, Uint8Array>> {
  const files = new Map<string, Uint8Array>();
  for (const { domain, category, object, name, source } of await simulateViews(gpu, shots, signal)) {
    const frame = source as ColorFrame;
    const directory = domain === 'places' ? object : `${category}/${object}`;
    files.set('camera.json', new TextEncoder().encode(JSON.stringify(frame.camera)));
    for (const [role, bytes] of Object.entries(encodeFrame(frame)))
      files.set(`${directory}/${name}.${role}.png`, bytes);
  }
  return files;
}
