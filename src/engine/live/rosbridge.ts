// A client of the rosbridge v2 protocol that reconnects by itself.
import { Decoder } from 'cbor-x';
import { InputError, type Notice } from '../../data/errors';

const CONNECT_TIMEOUT_MS = 5000;
const SERVICE_TIMEOUT_MS = 2000;
/** A link that drops without a close frame just falls silent. */
const SILENCE_TIMEOUT_MS = 10_000;
const RETRY_DELAY_MS = { first: 100, max: 2000 };
/** Messages are dropped while this much is unsent, so that a slow link delays none by long. */
const MAX_BUFFERED_BYTES = 1024 * 1024;
const MAX_FRAGMENTED_MESSAGES = 8;

const CBOR = new Decoder({ useRecords: false, mapsAsObjects: true });

/** One message of the protocol. Its fields are not validated. */
export interface Operation {
  op: string;
  id?: string | number;
  [field: string]: unknown;
}

export interface RosbridgeHandlers {
  onMessage(topic: string, message: object): void;
  onNotice(notice: Notice): void;
}

export class Rosbridge {
  private socket: WebSocket | undefined;
  /** The subscriptions and advertisements, which each new connection repeats. */
  private readonly registrations: Operation[] = [];
  private readonly serviceCalls = new Map<unknown, (response?: Operation) => void>();
  private readonly fragments = new Map<unknown, Map<unknown, unknown>>();
  /** Of the connection attempt, the silence, or the delay before the next attempt. */
  private timer: ReturnType<typeof setTimeout> | undefined;
  private failureCount = 0;
  private lastId = 0;

  constructor(
    private readonly url: string,
    private readonly handlers: RosbridgeHandlers,
  ) {}

  /** Rejects if the first attempt fails, since the address may be wrong. Later connections are retried until `close`. */
  connect(): Promise<void> {
    if (!URL.canParse(this.url) || new URL(this.url).hash) throw new InputError('is not a WebSocket address');
    return new Promise((resolve, reject) =>
      this.openSocket(resolve, () => reject(new InputError('accepts no WebSocket connection. Is rosbridge running?'))),
    );
  }

  register(operation: Operation): void {
    this.registrations.push(operation);
    this.send(operation);
  }

  /** Sends nothing while the connection is down or congested. */
  send(operation: Operation): void {
    const { socket } = this;
    if (socket?.readyState === WebSocket.OPEN && socket.bufferedAmount < MAX_BUFFERED_BYTES)
      socket.send(JSON.stringify(operation));
  }

  /** Returns the response's values, or undefined if the service fails or does not answer. */
  async callService(service: string): Promise<unknown> {
    const id = `cloudmatch:${++this.lastId}`;
    const { promise, resolve } = Promise.withResolvers<Operation | undefined>();
    const timer = setTimeout(resolve, SERVICE_TIMEOUT_MS);
    this.serviceCalls.set(id, resolve);
    this.send({ op: 'call_service', id, service, args: {} });
    const response = await promise;
    clearTimeout(timer);
    this.serviceCalls.delete(id);
    return response?.result === false ? undefined : response?.values;
  }

  close(): void {
    clearTimeout(this.timer);
    const { socket } = this;
    this.socket = undefined;
    if (!socket) return;
    Object.assign(socket, { onopen: null, onmessage: null, onclose: null, onerror: null });
    socket.close();
    this.fragments.clear();
  }

  private openSocket(onOpen: () => void, onFailure: () => void): void {
    const socket = new WebSocket(this.url);
    this.socket = socket;
    socket.binaryType = 'arraybuffer';
    const setHandler = (handler: () => void, timeoutMs: number): void => {
      const abandon = (): void => {
        this.close();
        handler();
      };
      clearTimeout(this.timer);
      this.timer = setTimeout(abandon, timeoutMs);
      Object.assign(socket, { onclose: abandon, onerror: abandon });
    };
    setHandler(onFailure, CONNECT_TIMEOUT_MS);
    socket.onopen = () => {
      setHandler(() => this.reconnect(), SILENCE_TIMEOUT_MS);
      for (const operation of this.registrations) this.send(operation);
      onOpen();
    };
    socket.onmessage = ({ data }) => {
      setHandler(() => this.reconnect(), SILENCE_TIMEOUT_MS);
      if (this.failureCount > 0) this.notify('reconnected', 'is connected again');
      this.failureCount = 0;
      try {
        this.receive(typeof data === 'string' ? JSON.parse(data) : CBOR.decode(new Uint8Array(data)));
      } catch (error) {
        this.notify('invalid-message', `sent a message that was skipped: ${(error as Error).message}`);
      }
    };
  }

  private reconnect(): void {
    if (this.failureCount === 0) this.notify('connection-lost', 'closed the connection or fell silent. Reconnecting');
    const delayMs = Math.min(RETRY_DELAY_MS.max, RETRY_DELAY_MS.first * 2 ** this.failureCount++);
    const retry = (): void =>
      this.openSocket(
        () => undefined,
        () => this.reconnect(),
      );
    this.timer = setTimeout(retry, delayMs);
  }

  private receive(operation: Operation): void {
    const { op, id, topic, msg, level } = operation;
    if (op === 'publish') this.handlers.onMessage(topic as string, msg as object);
    else if (op === 'fragment') this.receiveFragment(operation);
    else if (this.serviceCalls.has(id)) this.serviceCalls.get(id)?.(op === 'service_response' ? operation : undefined);
    else if (op === 'status' && level === 'error') this.notify('rosbridge-error', `reports: ${msg}`);
  }

  private receiveFragment({ id, num, total, data }: Operation): void {
    const parts = this.fragments.getOrInsert(id, new Map()).set(num, data);
    if (this.fragments.size > MAX_FRAGMENTED_MESSAGES) this.fragments.delete(this.fragments.keys().next().value);
    if (parts.size !== total) return;
    this.fragments.delete(id);
    this.receive(JSON.parse(Array.from({ length: parts.size }, (_, index) => parts.get(index)).join('')));
  }

  private notify(code: string, detail: string): void {
    this.handlers.onNotice({ code, path: this.url, detail });
  }
}
