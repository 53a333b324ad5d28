import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';

/** Real data that may not be redistributed. Its checks run if it is beside the checkout. */
export const DATA = resolve(process.env.CLOUDMATCH_DATA ?? '../shared/data');
export const hasData = existsSync(DATA);
export const readData = (path) => readFileSync(resolve(DATA, path));
export const readJson = (path) => JSON.parse(readData(path).toString());
