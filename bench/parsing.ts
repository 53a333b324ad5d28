import { PCDLoader } from 'three/addons/loaders/PCDLoader.js';
import { createCloud } from '../src/data/cloud';
import { encodePcd } from '../src/formats/clouds/encode';
import { parseCloud } from '../src/formats/clouds/parse';
import { type Timing, timeRepeatedly } from './timing';

const POINTS = 2_000_000;

/** Binary PCD with and without colour, from bytes in memory. Neither side's time depends on the values. */
export async function timeParsing(): Promise<Timing[]> {
  const coordinates = new Float32Array(3 * POINTS).map((_, i) => Math.sin(i));
  const timings: Timing[] = [];
  for (const colors of [new Uint8Array(3 * POINTS).map((_, i) => i), null]) {
    const file = encodePcd(createCloud(coordinates, colors));
    const ours = await timeRepeatedly(() => parseCloud(file));
    const theirs = await timeRepeatedly(() => new PCDLoader().parse(file.buffer));
    const job = `Binary PCD, 2 million points${colors ? ' in colour' : ''}`;
    timings.push({ job, through: 'engine', ...ours, peer: 'three.js', peerSeconds: theirs.warm ?? null });
  }
  return timings;
}
