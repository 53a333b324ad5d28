import { InputError } from '../data/errors';
import type { Domain } from '../data/view';
import { bagOfWords } from './bag-of-words/method';
import { landmarks } from './landmarks/method';
import type { Method, Variant } from './method';
import { patches } from './patches/method';
import { setDistances } from './set-distances/method';
import type { Settings } from './settings';

/** The first method of a domain is its default. */
const METHODS = [patches, setDistances, landmarks, bagOfWords];

type NameIn<D extends Domain> = Extract<(typeof METHODS)[number], { domain: D }>['variants'][number]['name'];
export type ObjectMethod = NameIn<'objects'>;
export type PlaceMethod = NameIn<'places'>;
export type MethodName = ObjectMethod | PlaceMethod;

const ENTRIES = new Map(
  (METHODS as Method[]).flatMap((method) => method.variants.map((variant) => [variant.name, { method, variant }])),
) as Map<string, { method: Method; variant: Variant<MethodName> }>;

function getEntry(name: string): { method: Method; variant: Variant<MethodName> } {
  const entry = ENTRIES.get(name);
  if (!entry) throw new InputError(`There is no method "${name}"`);
  return entry;
}

export function getMethod(name: string): Method {
  return getEntry(name).method;
}

export function getVariant(name: string): Variant<MethodName> {
  return getEntry(name).variant;
}

export function listMethods<D extends Domain>(domain: D): NameIn<D>[] {
  return [...ENTRIES.keys()].filter((name) => getMethod(name).domain === domain) as NameIn<D>[];
}

export function listPaperMethods<D extends Domain>(domain: D): NameIn<D>[] {
  return listMethods(domain).filter((name) => getVariant(name).inPaper);
}

export function getDefaultMethod<D extends Domain>(domain: D): NameIn<D> {
  return listMethods(domain)[0];
}

/** Parses names as users type them; `paper` expands. A domain for which no method is named gets its default. */
export function parseMethods(names: string[], domain?: Domain): MethodName[] {
  const domains: Domain[] = domain ? [domain] : ['objects', 'places'];
  const available = domains.flatMap(listMethods);
  const selected = names.flatMap((text) => {
    const name = text.trim().toLowerCase();
    const found = name === 'paper' ? domains.flatMap(listPaperMethods) : available.filter((other) => other === name);
    if (found.length === 0)
      throw new InputError(`There is no method "${text}". The methods are ${available.join(', ')}`);
    return found;
  });
  const unnamed = domains.filter((other) => selected.every((name) => getMethod(name).domain !== other));
  return [...new Set([...selected, ...unnamed.map(getDefaultMethod)])];
}

/** The filter accepts the keys of descriptions that were made with other `settings`, or by an older revision. */
export function createOutdatedKeyFilter(settings: Settings): (key: string) => boolean {
  return (key) => (METHODS as Method[]).some((method) => method.isOutdatedKey?.(key, settings));
}
