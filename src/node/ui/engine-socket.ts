import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { type WebSocket, WebSocketServer } from 'ws';
import { serializeError } from '../../data/errors';
import { createMutex } from '../../data/job';
import { MAX_FILE_BYTES } from '../../data/limits';
import type { EngineOptions } from '../../engine/api';
import { type Port, serveRemote } from '../../engine/remote';
import { createMessageDecoder, encodeMessage } from '../../formats/socket-messages';
import { findRefusal } from './access';
import { openServedEngine, type ServedGallery } from './served-engine';

type UpgradeListener = (request: IncomingMessage, stream: Duplex, head: Buffer) => void;

const INVALID_DATA_CLOSE_CODE = 1007;

/** Answers WebSocket requests. Each connection gets an engine of its own on `gallery`, which closes with it. */
export function createEngineListener(gallery: ServedGallery): UpgradeListener {
  const server = new WebSocketServer({ noServer: true, maxPayload: MAX_FILE_BYTES });
  return (request, stream, head) => {
    const refusal = findRefusal(request);
    if (!refusal) return server.handleUpgrade(request, stream, head, (socket) => serveConnection(socket, gallery));
    stream.on('error', () => stream.destroy());
    stream.end(`HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n${refusal}`);
  };
}

function serveConnection(socket: WebSocket, gallery: ServedGallery): void {
  // A protocol error also closes the socket.
  socket.on('error', () => undefined);
  const closed = new Promise((resolve) => socket.once('close', resolve));
  serveRemote(createSocketPort(socket), {
    async openEngine({ onDiagnostic }: EngineOptions) {
      const engine = await openServedEngine(gallery, { onDiagnostic });
      void closed.then(engine.close);
      return engine;
    },
  });
}

function createSocketPort(socket: WebSocket): Port {
  const events = new EventTarget();
  const mutex = createMutex();
  const decode = createMessageDecoder((data) => {
    if (typeof (data as { id: unknown }).id !== 'number') throw new TypeError('The message has no id');
    events.dispatchEvent(new MessageEvent('message', { data }));
  });
  socket.binaryType = 'arraybuffer';
  socket.on('message', (frame: ArrayBuffer) => {
    try {
      decode(frame);
    } catch {
      socket.close(INVALID_DATA_CLOSE_CODE);
    }
  });
  socket.on('close', () => events.dispatchEvent(new Event('close')));
  return {
    addEventListener: (type, listener) => events.addEventListener(type, listener),
    postMessage: (message) =>
      void mutex(async () => {
        const frames = await encodeMessage(message).catch((error) =>
          encodeMessage({ type: 'error', id: (message as { id: number }).id, diagnostic: serializeError(error) }),
        );
        for (const frame of frames) socket.send(frame);
      }),
  };
}
