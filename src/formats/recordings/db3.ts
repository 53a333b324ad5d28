import { catchInputError, InputError } from '../../data/errors';
import type { RangedFile } from '../archives/archive';
import type { Container, SerializedMessage } from './container';
import { type Row, SqliteFile } from './sqlite';

/** Opens rosbag2's tables `topics (id, name, type, serialization_format)` and `messages (id, topic_id, timestamp, data)`. */
export function openDb3(file: RangedFile): Container {
  const database = new SqliteFile(file);
  const readTable = (name: string): Iterable<Row> => {
    const rows = database.readTable(name);
    if (rows) return rows;
    throw new InputError(
      database.isTruncated ? 'is truncated before its tables' : `is no ROS 2 bag: it has no table ${name}`,
    );
  };
  const isWhole = (row: Row): boolean => !database.isTruncated || row.readValues() !== undefined;
  const counts = new Map<unknown, number>();
  for (const row of readTable('messages'))
    if (isWhole(row)) counts.set(row.leadingValues[1], (counts.get(row.leadingValues[1]) ?? 0) + 1);

  const channels = Array.from(readTable('topics'), ({ id, readValues }) => {
    const [, topic = '', type = '', serialization = ''] = (readValues() ?? []).map(String);
    const count = counts.get(id) ?? 0;
    function* readMessages(): Generator<SerializedMessage | InputError> {
      let remainingCount = count;
      for (const row of readTable('messages')) {
        if (row.leadingValues[1] !== id || !isWhole(row)) continue;
        yield catchInputError(() => readMessage(row));
        if (--remainingCount === 0) return;
      }
    }
    return { topic, type, serialization, count, readMessages };
  });
  return { channels, truncated: database.isTruncated };
}

function readMessage(row: Row): SerializedMessage {
  const [, , nanoseconds, bytes] = row.readValues() ?? [];
  if (!(bytes instanceof Uint8Array)) throw new InputError(`has a damaged message in row ${row.id}`);
  return { time: Number(nanoseconds) / 1e9, bytes };
}
