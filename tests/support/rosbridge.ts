// A server of the rosbridge v2 protocol on the loopback address, with the operations that a subscriber and a publisher use.
import { once } from 'node:events';
import { Encoder } from 'cbor-x';
import { onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';

const CBOR = new Encoder({ useRecords: false, tagUint8Array: false });

/**
 * `types` has each topic's type. `hasRosapi` offers the service that lists them. Without `hasCbor`, every message is
 * JSON, in fragments of `fragmentSize` characters.
 */
export async function startRosbridge(types, { hasRosapi = true, hasCbor = true, fragmentSize = Infinity } = {}) {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  onTestFinished(() => {
    for (const client of server.clients) client.terminate();
    server.close();
  });
  const subscriptions = new WeakMap();
  const [received, published, errors] = [[], [], []];
  let fragmentId = 0;

  server.on('connection', (client) => {
    const advertised = new Set();
    subscriptions.set(client, new Map());
    client.on('message', (text) => {
      const operation = JSON.parse(text);
      const { op, id, topic, type, service } = operation;
      const reply = (response) => client.send(JSON.stringify({ id, ...response }));
      const refuse = (msg) => {
        errors.push(msg);
        reply({ op: 'status', level: 'error', msg });
      };
      received.push(operation);
      if (op === 'call_service') {
        const result = hasRosapi && service === '/rosapi/topics';
        const values = result ? { topics: Object.keys(types), types: Object.values(types) } : 'No such service';
        reply({ op: 'service_response', service, result, values });
      } else if (op === 'subscribe') {
        if (type || types[topic]) subscriptions.get(client).set(topic, operation);
        else refuse(`Cannot infer the type of ${topic}`);
      } else if (op === 'advertise' && type) advertised.add(topic);
      else if (op === 'publish' && advertised.has(topic)) published.push(operation);
      else refuse(`Cannot ${op} on ${topic}`);
    });
  });

  function sendJson(client, operation) {
    const text = JSON.stringify(operation, (_, value) => (value instanceof Uint8Array ? value.toBase64() : value));
    if (text.length <= fragmentSize) return client.send(text);
    const [id, total] = [String(fragmentId++), Math.ceil(text.length / fragmentSize)];
    for (let num = 0; num < total; num++)
      client.send(
        JSON.stringify({ op: 'fragment', id, num, total, data: text.substr(num * fragmentSize, fragmentSize) }),
      );
  }

  return {
    url: `ws://127.0.0.1:${server.address().port}`,
    received,
    published,
    errors,
    isSubscribed: (topic) => [...server.clients].some((client) => subscriptions.get(client).has(topic)),
    publish(topic, msg) {
      for (const client of server.clients) {
        const subscription = subscriptions.get(client).get(topic);
        if (subscription?.compression === 'cbor' && hasCbor) client.send(CBOR.encode({ op: 'publish', topic, msg }));
        else if (subscription) sendJson(client, { op: 'publish', topic, msg });
      }
    },
    sendRaw(data) {
      for (const client of server.clients) client.send(data);
    },
    /** Cuts every connection without a close frame. */
    dropConnections() {
      for (const client of server.clients) {
        subscriptions.get(client).clear();
        client.terminate();
      }
    },
    stop: () => new Promise((resolve) => server.close(resolve)),
  };
}
