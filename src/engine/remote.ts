// Carries calls across a port. A returned object that has methods stays on its side, and the caller gets a stub of the
// same type. The callbacks and the signal of a call's last argument become messages.
import { type Diagnostic, deserializeError, InputError, serializeError } from '../data/errors';

/** A worker, a `MessagePort`, or an adapter around a socket. */
export interface Port {
  postMessage(message: unknown, options: { transfer: Transferable[] }): void;
  addEventListener(type: 'message' | 'error' | 'close', listener: (event: Event) => void): void;
  start?(): void;
}

type Request =
  | { type: 'call'; id: number; target: number; method: string; args: unknown[]; callbacks: string[]; signal: boolean }
  | { type: 'abort'; id: number };

type Response =
  | { type: 'callback'; id: number; name: string; value: unknown }
  | { type: 'result'; id: number; value: unknown; methods: string[] }
  | { type: 'error'; id: number; diagnostic: Diagnostic };

type Members = Record<string, unknown>;

/** Any other target has the id of the call that returned it. */
const ROOT_TARGET = 0;
const PROGRESS_INTERVAL_MS = 50;

/** Answers the calls that arrive on `port` with the methods of `root`, and of the objects that those return. */
export function serveRemote(port: Port, root: object): void {
  const targets = new Map([[ROOT_TARGET, root as Members]]);
  const controllers = new Map<number, AbortController>();
  const respond = (response: Response): void => {
    // Copying here and transferring the copy saves time on the receiving thread, which in a page is the main one.
    const copy = structuredClone(response);
    port.postMessage(copy, { transfer: [...new Set(findBuffers(copy))] });
  };

  port.addEventListener('close', () => {
    for (const controller of controllers.values()) controller.abort();
  });
  listen<Request>(port, async (request) => {
    if (request.type === 'abort') return controllers.get(request.id)?.abort();
    const { id, method, args, callbacks } = request;
    try {
      const target = targets.get(request.target);
      if (!target && method === 'close') return respond({ type: 'result', id, value: undefined, methods: [] });
      if (!target) throw new Error(`${method} was called on an object that is closed`);
      if (!Object.hasOwn(target, method)) throw new InputError(`There is no call "${method}"`);
      const options = args.at(-1) as Members;
      for (const name of callbacks) {
        const send = (value: unknown): void => respond({ type: 'callback', id, name, value });
        options[name] = name === 'onProgress' ? throttleProgress(send) : send;
      }
      if (request.signal) options.signal = controllers.getOrInsert(id, new AbortController()).signal;
      const result = await (target[method] as (...args: unknown[]) => unknown)(...args);
      if (method === 'close') targets.delete(request.target);
      const { data, methods } = splitMembers(result);
      if (methods.length > 0) targets.set(id, result as Members);
      respond({ type: 'result', id, value: data, methods });
    } catch (error) {
      respond({ type: 'error', id, diagnostic: serializeError(error) });
    } finally {
      controllers.delete(id);
    }
  });
}

/** Calls a method of the root that `serveRemote` serves at the other end of `port`. Use it once for a port. */
export function callRemote<Result>(port: Port, rootMethod: string, ...rootArgs: unknown[]): Promise<Result> {
  const calls = new Map<number, PromiseWithResolvers<unknown> & { options: Members }>();
  let lastId = ROOT_TARGET;
  const send = (request: Request): void => port.postMessage(request, { transfer: [] });

  const invoke = async (target: number, method: string, args: unknown[]): Promise<unknown> => {
    const options = { ...(isPlainObject(args.at(-1)) && (args.at(-1) as Members)) };
    const { signal, ...rest } = options as { signal?: AbortSignal };
    signal?.throwIfAborted();
    const { data, methods: callbacks } = splitMembers(rest);
    const id = ++lastId;
    const sent = isPlainObject(args.at(-1)) ? args.with(-1, data) : args;
    send({ type: 'call', id, target, method, args: sent, callbacks, signal: Boolean(signal) });
    const abort = (): void => send({ type: 'abort', id });
    signal?.addEventListener('abort', abort);
    try {
      return await calls.getOrInsert(id, { ...Promise.withResolvers(), options }).promise;
    } catch (error) {
      throw signal?.aborted ? signal.reason : error;
    } finally {
      signal?.removeEventListener('abort', abort);
      // The root's callbacks, such as `onNotice`, last as long as the port.
      if (target !== ROOT_TARGET) calls.delete(id);
    }
  };

  listen<Response>(port, (response) => {
    const call = calls.get(response.id);
    if (!call) return;
    if (response.type === 'callback') (call.options[response.name] as (value: unknown) => void)(response.value);
    else if (response.type === 'error') call.reject(deserializeError(response.diagnostic));
    else {
      const { id, value, methods } = response;
      const stubs = methods.map((method) => [method, (...args: unknown[]) => invoke(id, method, args)]);
      call.resolve(stubs.length > 0 ? { ...(value as Members), ...Object.fromEntries(stubs) } : value);
    }
  });
  port.addEventListener('error', () => {
    for (const call of calls.values())
      call.reject(new Error('A worker could not start, or has failed. Load the page again'));
  });
  return invoke(ROOT_TARGET, rootMethod, rootArgs) as Promise<Result>;
}

function listen<Message>(port: Port, onMessage: (message: Message) => void): void {
  port.addEventListener('message', (event) => onMessage((event as MessageEvent<Message>).data));
  port.start?.();
}

function isPlainObject(value: unknown): value is Members {
  return Boolean(value) && Object.getPrototypeOf(value) === Object.prototype;
}

function splitMembers(value: unknown): { data: unknown; methods: string[] } {
  if (!isPlainObject(value)) return { data: value, methods: [] };
  const methods = Object.keys(value).filter((name) => typeof value[name] === 'function');
  return { data: Object.fromEntries(Object.entries(value).filter(([name]) => !methods.includes(name))), methods };
}

function findBuffers(value: unknown): Transferable[] {
  if (ArrayBuffer.isView(value)) return [value.buffer];
  return typeof value === 'object' && value ? Object.values(value).flatMap(findBuffers) : [];
}

function throttleProgress(send: (progress: unknown) => void): (progress: { stage: string }) => void {
  let last = { stage: '', time: 0 };
  return (progress) => {
    if (progress.stage === last.stage && performance.now() - last.time < PROGRESS_INTERVAL_MS) return;
    last = { stage: progress.stage, time: performance.now() };
    send(progress);
  };
}
