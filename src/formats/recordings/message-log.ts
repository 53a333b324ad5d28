import { catchInputError, InputError, withErrorContext } from '../../data/errors';
import { MAX_CHUNK_BYTES } from '../../data/limits';
import { sum } from '../../data/lists';
import type { OpenFile, RangedFile } from '../archives/archive';
import { decompress } from '../compression/decompress';
import { deserializeMessage, isSupportedSerialization } from '../ros/deserialize';
import type { Message } from '../ros/messages';
import type { Container } from './container';
import { openDb3 } from './db3';
import { MCAP_MAGIC, openMcap } from './mcap';
import { BAG_MAGIC, openBag } from './rosbag';
import { SQLITE_MAGIC } from './sqlite';
import { applyWriteAheadLog } from './write-ahead-log';

export interface LoggedMessage {
  /** When it was recorded, in seconds. */
  time: number;
  message: Message;
}

export interface LoggedTopic {
  name: string;
  type: string;
  count: number;
  /** Yields `count` items: an error for each message that is damaged. */
  readMessages(): IteratorObject<LoggedMessage | InputError>;
}

/** The topics that have messages, across the files of a recording. */
export interface MessageLog {
  topics: LoggedTopic[];
  truncated: boolean;
}

const ZSTD_MAGIC = '\x28\xb5\x2f\xfd';
const OPENERS: [magic: string, open: (file: RangedFile) => Container][] = [
  [BAG_MAGIC, openBag],
  [MCAP_MAGIC, openMcap],
  [SQLITE_MAGIC, openDb3],
];

/** `paths` are the consecutive parts of one recording. */
export async function openMessageLog(paths: string[], open: OpenFile): Promise<MessageLog> {
  const containers: Container[] = [];
  let hasLog = false;
  for (const path of paths) {
    const log = await openWriteAheadLog(path, open);
    const file = log ? applyWriteAheadLog(await open(path), log) : await open(path);
    hasLog ||= log !== undefined;
    // A recorder that was stopped just after a split leaves an empty part.
    if (file.size === 0 && containers.length > 0) containers.push({ channels: [], truncated: true });
    else
      containers.push(
        await (paths.length > 1 ? withErrorContext(path, () => openContainer(file)) : openContainer(file)),
      );
  }
  const channels = containers.flatMap((container) => container.channels).filter(({ count }) => count > 0);
  const topics = [...Map.groupBy(channels, ({ topic }) => topic)].map(([name, [first, ...others]]): LoggedTopic => {
    const { type, serialization } = first;
    const parts = [first, ...others.filter((other) => other.type === type && other.serialization === serialization)];
    const parseMessage = (bytes: Uint8Array): Message => {
      // rosbag2 can compress each message by itself.
      const isCompressed = serialization === 'cdr' && startsWith(bytes, ZSTD_MAGIC);
      return deserializeMessage(isCompressed ? decompress(bytes, 'zstd', MAX_CHUNK_BYTES) : bytes, type, serialization);
    };
    return {
      name,
      type: isSupportedSerialization(serialization) ? type : `${type} as ${serialization}`,
      count: sum(parts.map(({ count }) => count)),
      readMessages: () =>
        parts
          .values()
          .flatMap((part) => part.readMessages())
          .map((item) =>
            item instanceof InputError
              ? item
              : catchInputError(() => ({ time: item.time, message: parseMessage(item.bytes) })),
          ),
    };
  });
  return { topics, truncated: hasLog || containers.some(({ truncated }) => truncated) };
}

/** SQLite removes the log when its recorder closes the file. */
async function openWriteAheadLog(path: string, open: OpenFile): Promise<RangedFile | undefined> {
  try {
    const log = /\.db3$/i.test(path) ? await open(`${path}-wal`) : undefined;
    return log?.size ? log : undefined;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

/** Skips damaged messages. */
export function readIntactMessages(topic: LoggedTopic | undefined): IteratorObject<LoggedMessage, undefined> {
  return (topic?.readMessages() ?? [].values()).filter((item) => !(item instanceof InputError)) as IteratorObject<
    LoggedMessage,
    undefined
  >;
}

function openContainer(file: RangedFile): Container {
  if (file.size === 0) throw new InputError('is empty');
  const head = file.read(0, SQLITE_MAGIC.length);
  const openFormat = OPENERS.find(([magic]) => startsWith(head, magic))?.[1];
  if (openFormat) return openFormat(file);
  if (startsWith(head, ZSTD_MAGIC))
    throw new InputError('is compressed as a whole file: unpack it with `zstd -d` first');
  throw new InputError('is not a ROS bag of version 2.0, an MCAP file or a ROS 2 SQLite file');
}

function startsWith(bytes: Uint8Array, magic: string): boolean {
  return String.fromCharCode(...bytes.subarray(0, magic.length)) === magic;
}
