// Stands in for worker.ts where the engine runs in a server: it carries the page's messages to the socket and back, so
// that the main thread encodes nothing.
import { serializeError } from '../../data/errors';
import { createMutex } from '../../data/job';
import { createMessageDecoder, encodeMessage } from '../../formats/socket-messages';

const socket = new WebSocket(new URL('/engine', self.origin));
const opened = new Promise((resolve) => socket.addEventListener('open', resolve));
const mutex = createMutex();
const decode = createMessageDecoder((message) => self.postMessage(message));

socket.binaryType = 'arraybuffer';
socket.addEventListener('message', ({ data }) => decode(data));
socket.addEventListener('close', () => self.postMessage({ type: 'disconnected' }));

self.addEventListener('message', ({ data }) =>
  mutex(async () => {
    await opened;
    for (const frame of await encodeMessage(data)) socket.send(frame);
  }).catch((error) => self.postMessage({ type: 'error', id: data.id, diagnostic: serializeError(error) })),
);
