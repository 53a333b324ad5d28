import { basename, extname, normalize, relative } from 'pathe';
import type { Label } from '../../data/view';

export const IMAGE = /\.(png|jpe?g|p[gpn]m|tiff?|npy)$/i;
export const RECORDING = /\.(bag(\.active)?|(mcap|db3)(\.zstd)?)$/i;
export const ARCHIVE = /\.(zip|mat)$/i;

export type Role = 'color' | 'depth' | 'mask' | 'location';

/** As in `depth_maps` and `colorImage`. */
const IMAGE_SUFFIX = '[-_ ]?(?:image|img|map)s?';
const ROLE_PATTERNS: [Role, string][] = [
  ['depth', `(?:aligned[-_ ]?)?depth(?:crop|s|${IMAGE_SUFFIX})?`],
  ['mask', 'mask(?:crop|s)?'],
  ['location', 'loc'],
  ['color', `(?:colou?r|rgb)(?:${IMAGE_SUFFIX})?|crop|images?`],
];
const matchWholeWord = (pattern: string): string => `(?<![a-z])(?:${pattern})(?![a-z])`;
const ANY_ROLE = new RegExp(`[-_. ]?${matchWholeWord(ROLE_PATTERNS.map(([, pattern]) => pattern).join('|'))}`, 'gi');

/** A file's role in a frame, from the last word that gives one: in its name, as in `a_depth.png`, or else its directory's. */
export function getFileRole(path: string): Role {
  const [name, directory = ''] = path.split('/').reverse();
  const word = (name.match(ANY_ROLE) ?? directory.match(ANY_ROLE))?.at(-1) ?? '';
  const defaultRole = /\.pgm$/i.test(name) ? 'depth' : 'color';
  return ROLE_PATTERNS.find(([, pattern]) => new RegExp(matchWholeWord(pattern), 'i').test(word))?.[0] ?? defaultRole;
}

/** A name without its role words. It is equal for the files of one frame. */
export function stripFileRole(name: string): string {
  return name.replace(ANY_ROLE, '').replace(/^[-_. ]+/, '');
}

export function getStem(path: string): string {
  return basename(path, extname(path));
}

/** The last number in a file's name, as in BOP's `000012.png`. */
export function parseImageId(path: string): number | undefined {
  const digits = getStem(path).match(/\d+/g)?.at(-1);
  return digits ? Number(digits) : undefined;
}

export function getViewName(path: string): string {
  return IMAGE.test(path) ? stripFileRole(getStem(path)) || getStem(path) : getStem(path);
}

/** Normalizes Unicode and whitespace, so that labels that look equal are equal. */
export function normalizeLabel(label: string): string {
  return label.normalize('NFC').replace(/\s+/g, ' ').trim();
}

/** Equal for names that differ only in case. Single letters, which may be what is recognised, stay distinct. */
export function foldCase(name: string): string {
  return name.length > 1 ? name.toLowerCase() : name;
}

/** Gives labels that differ only in case their most frequent spelling. */
export function unifySpellings<T extends Label>(labels: T[]): T[] {
  const findMostFrequent = (spellings: string[]): string =>
    [...Map.groupBy(spellings, String).values()].reduce((a, b) => (b.length > a.length ? b : a))[0];
  const [objects, categories] = (['object', 'category'] as const).map((field) => {
    const names = labels.map((label) => label[field]);
    const preferred = new Map([...Map.groupBy(names, foldCase)].map(([key, group]) => [key, findMostFrequent(group)]));
    return names.map((name) => preferred.get(foldCase(name)) ?? name);
  });
  return labels.map((label, index) => ({ ...label, object: objects[index], category: categories[index] }));
}

/** Whether a file lies in `root` itself, where a user chose it. */
export function isInRoot(path: string, root: string): boolean {
  return !relative(root, path).includes('/');
}

/** The one of `paths` that equals `path`, or else differs from it only in letter case or Unicode form. */
export function findPathIgnoringCase(path: string, paths: Iterable<string>): string | undefined {
  const getKey = (name: string): string => normalize(name).normalize('NFC').toLowerCase();
  const key = getKey(path);
  const matches = [...paths].filter((candidate) => getKey(candidate) === key);
  return matches.includes(path) ? path : matches[0];
}

export function isHidden(path: string, root: string): boolean {
  return /(^|\/)(\.|__MACOSX)/.test(relative(root, path));
}
