import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import type { RequestListener } from 'node:http';
import { extname, join, relative } from 'pathe';
import { InputError } from '../../data/errors';
import { listFiles } from '../disk';
import { findRefusal } from './access';

const MEDIA_TYPES: Record<string, string> = {
  '.css': 'text/css',
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.svg': 'image/svg+xml',
  '.txt': 'text/plain; charset=utf-8',
  '.wasm': 'application/wasm',
  '.woff2': 'font/woff2',
};

/** The page's own policy is in its HTML, where this directive has no effect. */
const SECURITY_HEADERS = {
  'Content-Security-Policy': "frame-ancestors 'none'",
  'Cross-Origin-Resource-Policy': 'same-origin',
  'X-Content-Type-Options': 'nosniff',
};

/** Serves the built page in `directory`. A URL is only a key among the files found now, and never becomes a path. */
export async function createSiteListener(directory: string): Promise<RequestListener> {
  const indexPath = join(directory, 'index.html');
  if (!existsSync(indexPath))
    throw new InputError('is missing. Build the page with: npm run build', { path: indexPath });
  const paths = new Map((await listFiles(directory)).map((path) => [`/${relative(directory, path)}`, path]));
  paths.set('/', indexPath);

  return async (request, response) => {
    const respond = (status: number, extension: string, body: string | Buffer): void => {
      const cacheControl = status === 200 && request.url?.startsWith('/assets/') ? 'max-age=86400' : 'no-store';
      const type = MEDIA_TYPES[extension] ?? 'application/octet-stream';
      response
        .writeHead(status, { ...SECURITY_HEADERS, 'Cache-Control': cacheControl, 'Content-Type': type })
        .end(body);
    };
    const refusal = findRefusal(request);
    if (refusal) return respond(403, '.txt', refusal);
    const path = paths.get(`${request.url}`.split('?')[0]);
    const contents = path && (await readFile(path).catch(() => undefined));
    if (!contents) return respond(404, '.txt', 'Not found');
    respond(200, extname(path), path === indexPath ? adaptIndex(contents.toString()) : contents);
  };
}

/** Selects the server's engine, and drops the offline cache, which would outlive the server on its port. */
function adaptIndex(html: string): string {
  return html
    .replace(/<script id="vite-plugin-pwa:[^>]*><\/script>|<link rel="manifest"[^>]*>/g, '')
    .replace('</head>', '<meta name="cloudmatch-server" content="always"></head>');
}
