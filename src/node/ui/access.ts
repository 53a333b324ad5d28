import type { IncomingMessage } from 'node:http';

/** Any port, since a tunnel may forward from another. */
const LOOPBACK_HOST = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;
const LOOPBACK_ADDRESS = /^(::1|(::ffff:)?127\.[\d.]+)$/;

/** Why `request` is refused, or undefined if it comes from the server's own page or from the address bar. */
export function findRefusal({ headers, socket }: IncomingMessage): string | undefined {
  const { host = '', origin, upgrade } = headers;
  if (!LOOPBACK_ADDRESS.test(socket.remoteAddress ?? '')) return 'Only this machine may connect';
  // Another site can point its own name at the loopback address, and is then its own origin.
  if (!LOOPBACK_HOST.test(host)) return 'The Host header must be localhost or 127.0.0.1';
  // Browsers send Origin with every WebSocket, but not with images, scripts or links.
  const isOwnOrigin = origin === undefined ? !upgrade : origin.toLowerCase() === `http://${host.toLowerCase()}`;
  const isEmbedded =
    /^(cross|same)-site$/.test(`${headers['sec-fetch-site']}`) && headers['sec-fetch-dest'] !== 'document';
  return isOwnOrigin && !isEmbedded ? undefined : 'Requests from other origins are refused';
}
