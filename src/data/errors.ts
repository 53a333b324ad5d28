/** An error or a notice as plain data. Each host formats it once, with `formatDiagnostic`. */
export interface Diagnostic {
  /** `invalid-input`, `ambiguous-input`, `limit-exceeded`, or another kind that a program may act on. */
  code: string;
  /** The file or scan that it is about. */
  path?: string;
  /** Follows the path. It names no option, since each host spells options differently. */
  detail: string;
  /** The library's name of the option that resolves the error, or overrides what the notice reports. */
  option?: string;
  /** Values of `option` that fit, each with the cloud size or median depth that it implies. */
  candidates?: { value: string | number | boolean; metres?: number }[];
}

/** Reports what was assumed or recovered from. The job continues. */
export type Notice = Diagnostic;

/** An input error that excludes one file from a job. */
export type Problem = Diagnostic;

/** A problem that a value of `option` resolves. `path` is the main path of the entry. */
export type Question = Required<Pick<Diagnostic, 'path' | 'option' | 'candidates'>>;

/** `formatOption` spells the option as the host's users write it. Without a result, the option is left out. */
export function formatDiagnostic(
  diagnostic: Diagnostic,
  formatOption: (diagnostic: Diagnostic) => string | undefined = ({ option }) => `\`${option}\``,
): string {
  const { code, path, detail, option } = diagnostic;
  const spelling = option && formatOption(diagnostic);
  const advice = code.startsWith('inferred-') ? `${spelling} overrides that` : `Give ${spelling}`;
  return `${path ? `${path}: ` : ''}${detail}${spelling ? `. ${advice}` : ''}`;
}

/** A fault in the caller's input. `message` is the diagnostic with the library's option names. */
export class InputError extends Error {
  override name = 'InputError';
  diagnostic: Diagnostic;

  constructor(detail: string, fields: Partial<Diagnostic> = {}) {
    const diagnostic = { code: 'invalid-input', ...fields, detail };
    super(formatDiagnostic(diagnostic));
    this.diagnostic = diagnostic;
  }
}

/** A file can be read in several ways, and only a value of `option` can decide between them. */
export class AmbiguityError extends InputError {
  constructor(detail: string, fields: Omit<Question, 'path'> & { path?: string }) {
    super(detail, { code: 'ambiguous-input', ...fields });
  }
}

/** The GPU is missing, lost, out of memory, or refused a command. */
export class GpuError extends Error {
  override name = 'GpuError';
}

export function createProblem(path: string, detail: string): Problem {
  return { code: 'invalid-input', path, detail };
}

/** Converts any thrown value to plain data, which can cross a thread or a socket. */
export function serializeError(error: unknown): Diagnostic {
  if (error instanceof InputError) return error.diagnostic;
  const detail = error instanceof Error ? error.message : String(error);
  return { code: error instanceof GpuError ? 'gpu-failure' : 'internal-error', detail };
}

export function deserializeError({ detail, ...fields }: Diagnostic): Error {
  if (fields.code === 'internal-error') return new Error(detail);
  return fields.code === 'gpu-failure' ? new GpuError(detail) : new InputError(detail, fields);
}

/** Runs `work`, and sets `path` on any input error that it throws. An earlier path moves into the detail. */
export async function withErrorContext<T>(path: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof InputError) {
      const { diagnostic } = error;
      error.diagnostic = { ...diagnostic, path, detail: formatDiagnostic(diagnostic, () => undefined) };
      error.message = formatDiagnostic(error.diagnostic);
    }
    throw error;
  }
}

/** Returns the result of `work`, or the input error that it throws. */
export function catchInputError<T>(work: () => T): T | InputError {
  try {
    return work();
  } catch (error) {
    if (error instanceof InputError) return error;
    throw error;
  }
}

/** Why some files of a job were left out. Each question is also a problem, with the code `ambiguous-input`. */
export interface InputErrors {
  problems: Problem[];
  questions: Question[];
}

/** Records an input error about the entry at `path`, and rethrows any other error. */
export function recordInputError({ problems, questions }: InputErrors, path: string, error: unknown): void {
  if (!(error instanceof InputError)) throw error;
  problems.push(error.diagnostic);
  const { option, candidates } = error.diagnostic;
  if (option && candidates) questions.push({ path, option, candidates });
}

/** Frames that share a bad camera file report the same problem. */
export function removeDuplicateProblems(problems: Problem[]): Problem[] {
  return [...new Map(problems.map((problem) => [formatDiagnostic(problem), problem])).values()];
}
