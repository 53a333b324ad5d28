import crc32 from 'crc-32';
import type { z } from 'zod';
import { InputError } from '../../data/errors';
import {
  type GallerySettings,
  type LearnedData,
  type ListedView,
  migrateCategory,
  pickMetadata,
  replaceLabel,
  type StoredView,
  type ViewId,
} from '../../data/gallery';
import { sum } from '../../data/lists';
import { getLabelPath } from '../../data/view';
import { CONTENTS, DESCRIPTION, DESCRIPTIONS, LEARNED } from './changes';
import type { GalleryHeader } from './header';
import { countViews, type DamageHandler, type LogEntry, readLog, scanEntries } from './log';
import { type ByteReader, readRecord } from './records';

type Descriptions = StoredView['descriptions'];

const RECOVERY_ADVICE = 'To recover its intact views, merge it into a new gallery';

/** The state that a gallery file's log leads to. Attachments stay in the file until they are read. */
export class Catalog {
  /** In the order of the file. */
  readonly views = new Map<ViewId, ListedView>();
  settings: GallerySettings = {};
  nextViewId = 1;
  /** A checksum of all changes other than cache writes. */
  revision = 0;
  private readonly viewEntries = new Map<ViewId, { entry: LogEntry; index: number }>();
  private readonly descriptionEntries = new Map<string, LogEntry[]>();
  private readonly learnedEntries = new Map<string, LogEntry>();
  private readonly viewsByObject = new Map<string, Set<ListedView>>();

  private constructor(
    public header: GalleryHeader,
    private readonly entries: LogEntry[],
    private readonly onDamage: DamageHandler,
  ) {}

  /** Without `onDamage`, any damage is an input error. With it, everything that is intact is read. */
  static async read(reader: ByteReader, onDamage?: DamageHandler): Promise<Catalog> {
    const { header, entries } = await readLog(reader, onDamage ?? throwDamageError, onDamage !== undefined);
    const catalog = new Catalog(header, entries, onDamage ?? throwDamageError);
    catalog.replayLog();
    return catalog;
  }

  /** Takes in the cache records that this process has appended, up to the length in the new `header`. */
  async readAppendedCaches(reader: ByteReader, header: GalleryHeader): Promise<void> {
    for (const entry of await scanEntries(reader, header.length, this.header.length)) {
      this.entries.push(entry);
      this.addCacheEntry(entry);
    }
    this.header = header;
  }

  /** Returns undefined if the view's own record is damaged. Damaged cached descriptions are left out. */
  async readView(reader: ByteReader, view: ListedView): Promise<StoredView | undefined> {
    const contents = await this.readContents(reader, view);
    if (!contents) return undefined;
    for (const entry of this.listEntries(view))
      Object.assign(contents.descriptions, await this.readEntryDescriptions(reader, entry));
    return { id: view.id, ...pickMetadata(view), ...contents };
  }

  /** The source, and in a record without `parts` the descriptions that the view was enrolled with. */
  readContents(reader: ByteReader, view: ListedView): Promise<z.infer<typeof CONTENTS> | undefined> {
    const { entry, index } = this.viewEntries.get(view.id) as { entry: LogEntry; index: number };
    const subject = `view ${index + 1} of ${this.header.viewCount} (${view.name}, of ${getLabelPath(view)})`;
    return this.readAttachment(reader, entry, CONTENTS, subject);
  }

  /** The latest of the descriptions `keys`. The source is read only if they may be in its record. */
  async readDescriptions(reader: ByteReader, view: ListedView, keys: readonly string[]): Promise<Descriptions> {
    const found: Descriptions = {};
    const entries = this.listEntries(view);
    for (const entry of entries.toReversed()) {
      const missing = keys.filter((key) => !(key in found));
      if (missing.length === 0) break;
      const stored =
        entry === entries[0] && !getParts(entry)
          ? (await this.readContents(reader, view))?.descriptions
          : await this.readEntryDescriptions(reader, entry, missing);
      for (const key of missing) if (stored?.[key]) found[key] = stored[key];
    }
    return found;
  }

  async readLearned(reader: ByteReader): Promise<LearnedData> {
    const learned: LearnedData = {};
    for (const [name, entry] of this.learnedEntries) {
      const value = await this.readAttachment(reader, entry, LEARNED);
      if (value) learned[name] = value;
    }
    return learned;
  }

  /** Checks the cache records that `readView` does not read: learned data, and descriptions of no listed view. */
  async verifyCaches(reader: ByteReader): Promise<void> {
    const fingerprints = new Set(this.views.values().map(({ fingerprint }) => fingerprint));
    for (const entry of this.entries) {
      const { record } = entry;
      if (record?.change === 'learn' && record.attached > 0) await this.readAttachment(reader, entry, LEARNED);
      if (record?.change === 'describe' && !fingerprints.has(record.fingerprint))
        await this.readEntryDescriptions(reader, entry);
    }
  }

  /** The view's own entry, then those of its cached descriptions. */
  private listEntries({ id, fingerprint }: ListedView): LogEntry[] {
    return [this.viewEntries.get(id)?.entry as LogEntry, ...(this.descriptionEntries.get(fingerprint) ?? [])];
  }

  /** Those outside a view's own record. Where the entry has `parts`, only those of `keys` are read. */
  private async readEntryDescriptions(
    reader: ByteReader,
    entry: LogEntry,
    keys?: readonly string[],
  ): Promise<Descriptions | undefined> {
    const parts = getParts(entry);
    if (!parts) return entry.record?.change === 'describe' ? this.readAttachment(reader, entry, DESCRIPTIONS) : {};
    const descriptions: Descriptions = {};
    let end = entry.end - sum(parts.map(([, length]) => length));
    for (const [key, length] of parts) {
      end += length;
      if (keys && !keys.includes(key)) continue;
      const description = await this.readAttachment(reader, { attachmentOffset: end - length, end }, DESCRIPTION);
      if (description) descriptions[key] = description;
    }
    return descriptions;
  }

  private addCacheEntry(entry: LogEntry): void {
    const { record } = entry;
    if (record?.change === 'describe') this.descriptionEntries.getOrInsert(record.fingerprint, []).push(entry);
    else if (record?.change === 'learn' && record.attached > 0) this.learnedEntries.set(record.name, entry);
    else if (record?.change === 'learn') this.learnedEntries.delete(record.name);
  }

  private async readAttachment<T>(
    reader: ByteReader,
    { attachmentOffset, end }: Pick<LogEntry, 'attachmentOffset' | 'end'>,
    schema: z.ZodType<T>,
    subject = `byte ${attachmentOffset}, in cached data`,
  ): Promise<T | undefined> {
    const result = await readRecord(reader, attachmentOffset, Math.min(end, reader.getSize()), schema);
    if (!result) this.onDamage(`is damaged at ${subject}`);
    return result?.value;
  }

  private replayLog(): void {
    const { header, entries } = this;
    const lostCount = header.viewCount - countViews(entries);
    // Labels refer to views by index, so the number of views in a damaged range must be known.
    const isGapSizeKnown = lostCount === 0 || (lostCount > 0 && entries.filter(({ record }) => !record).length === 1);
    const idsByIndex = new Map<number, ViewId>();
    let [index, isIndexKnown] = [0, true];
    for (const entry of entries) {
      const { record } = entry;
      if (!record) {
        const subject = isGapSizeKnown ? formatLostViews(index, lostCount, header.viewCount) : UNKNOWN_LOSS;
        this.onDamage(`is damaged at ${subject}, from byte ${entry.offset}`);
        if (isGapSizeKnown) index += lostCount;
        else isIndexKnown = false;
      } else if (record.change === 'describe' || record.change === 'learn') {
        this.addCacheEntry(entry);
      } else {
        this.revision = crc32.str(String(entry.checksum), this.revision);
        if (record.change === 'settings') {
          this.settings = record.settings;
          this.nextViewId = Math.max(this.nextViewId, record.nextViewId ?? 0);
        } else if (record.change === 'add') {
          const id = record.viewId === undefined || this.views.has(record.viewId) ? this.nextViewId : record.viewId;
          this.nextViewId = Math.max(this.nextViewId, id + 1);
          if (isIndexKnown) idsByIndex.set(index, id);
          this.viewEntries.set(id, { entry, index: index++ });
          this.setView({ ...record, id }, record.viewId === undefined);
        } else {
          const view = this.views.get(idsByIndex.get(record.id) ?? 0);
          if (view) this.setView(replaceLabel(view, { ...record, name: record.name ?? view.name }), !record.name);
        }
      }
    }
  }

  /** `isLegacy` marks a record of release 0.2.0, which has no `uncategorized` field. */
  private setView(given: ListedView, isLegacy: boolean): void {
    const previous = this.views.get(given.id);
    if (previous) this.viewsByObject.get(previous.object)?.delete(previous);
    const namesakes = this.viewsByObject.getOrInsertComputed(given.object, () => new Set());
    const needsMigration = isLegacy && given.category === given.object;
    const view = { id: given.id, ...pickMetadata(needsMigration ? migrateCategory(given, [...namesakes]) : given) };
    namesakes.add(view);
    this.views.set(view.id, view);
  }
}

function getParts({ record }: LogEntry): [key: string, byteLength: number][] | undefined {
  return record && 'parts' in record ? record.parts : undefined;
}

const UNKNOWN_LOSS = 'an unknown number of views (later views keep the labels that they were enrolled with)';

function formatLostViews(firstIndex: number, count: number, total: number): string {
  if (count === 0) return 'a change of a label, of the settings or of cached data';
  return `${count === 1 ? 'view' : `views ${firstIndex + 1} to`} ${firstIndex + count} of ${total}`;
}

function throwDamageError(detail: string): never {
  throw new InputError(`${detail}. ${RECOVERY_ADVICE}`, { code: 'damaged-gallery' });
}
