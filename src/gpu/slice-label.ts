// A slice's command buffer is labelled with its work, for GPU error messages and for hosts that predict its duration.

export interface SliceSummary {
  /** The names of its first and last kernel, which tell the stages of a job apart. */
  stage: string;
  /** Of all its kernels, as their `cost` estimates them. */
  operations: number;
}

export function formatSliceLabel({ stage, operations }: SliceSummary): string {
  return `${stage} ${operations}`;
}

/** Undefined for a command buffer that is no slice. */
export function parseSliceLabel(label: string): SliceSummary | undefined {
  const [stage, operations] = label.split(' ');
  return Number(operations) > 0 ? { stage, operations: Number(operations) } : undefined;
}
