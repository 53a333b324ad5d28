import type { Gpu } from '../../src/gpu/gpu';
import type { Timing } from '../timing';

export interface Context {
  device: GPUDevice;
  gpu: Gpu;
  software: boolean;
  /** Whether nothing is scaled down to save time. */
  full: boolean;
  /** It is removed afterwards. */
  temporaryDirectory: string;
}

export type Part = (context: Context) => Promise<Timing[]>;
