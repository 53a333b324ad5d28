import { InputError } from '../../data/errors';
import type { CloudFile } from './columns';
import { parsePcd } from './pcd';
import { parsePly } from './ply';
import { parseXyz } from './xyz';

const HEAD_BYTES = 16_384;

/** Reads PCD, PLY, or text with a point on each line. The format is detected from the contents. */
export function parseCloud(bytes: Uint8Array): CloudFile {
  if (bytes.length === 0) throw new InputError('is empty');
  const head = new TextDecoder().decode(bytes.subarray(0, HEAD_BYTES));
  if (/^\s*ply\s/i.test(head)) return parsePly(bytes);
  if (/^[ \t]*(# \.PCD|(FIELDS|COLUMNS)[ \t])/im.test(head)) return parsePcd(bytes);
  return parseXyz(bytes);
}
