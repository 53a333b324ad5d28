/** A linked compute shader: the default export of a `.wgsl` file. `A` are its arguments, `C` its `override` constants. */
export interface Kernel<A = never, C = never> {
  /** Its path under `shaders/`, such as `geometry/normals`. */
  name: string;
  code: string;
  workgroupSize: number;
  /** In binding order. */
  parameters: Parameter[];
  /** Only carries the types; it is never set. */
  signature?: (args: A, constants: C) => void;
}

/** For a union of kernels, what all of them take. */
export type Signature<K> = [K] extends [Kernel<infer A, infer C>] ? { args: A; constants: C } : never;

/** A storage buffer or a scalar uniform, supplied under the name that the shader gives it. */
export interface Parameter {
  name: string;
  type: 'buffer' | 'f32' | 'u32';
}

/** What a `.wgsl` file exports for each of its structs: its size and its members' offsets, in 32-bit words. */
export interface StructLayout {
  words: number;
  offsets: Record<string, number>;
}

export type Launch<C = unknown> = ({ threads: number } | { groups: number }) & {
  /** Roughly how many operations a thread does. It sizes the slices, and never changes a result. */
  cost?: number;
} & (keyof C extends never ? { constants?: Record<string, number> } : { constants: C });
