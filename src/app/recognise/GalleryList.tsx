import { ChevronRight, Pencil, X } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { getLabelKey } from '../../data/view';
import { formatCount } from '../../report/plurals';
import { Thumbnail } from '../shell/Thumbnail';
import { DOMAIN_TEXTS } from '../shell/text';
import { relabelViews, removeViews } from '../store/galleries';
import type { ScanItem } from '../store/state';
import { isDemo, useStore } from '../store/state';
import { NameDialog } from './NameDialog';
import { VirtualList } from './VirtualList';

const MIN_SEARCHABLE_COUNT = 20;

/** An object or place with all its views, or one of those. */
interface Row {
  kind: 'label' | 'view';
  items: ScanItem[];
}

/** `groups` holds the views of each object or place. */
export function GalleryList({ groups }: { groups: ScanItem[][] }): ReactNode {
  const domain = useStore((state) => state.domain);
  const [typed, setTyped] = useState('');
  const [expandedKey, setExpandedKey] = useState<string | null>(null);
  const [renaming, setRenaming] = useState<Row | null>(null);
  const searchable = groups.length >= MIN_SEARCHABLE_COUNT;
  const search = searchable ? typed.trim().toLowerCase() : '';
  const rows = useMemo(
    () =>
      groups
        .filter(([first]) => getLabelKey(first).toLowerCase().includes(search))
        .flatMap((items): Row[] => [
          { kind: 'label', items },
          ...(getLabelKey(items[0]) === expandedKey ? items : []).map((item): Row => ({ kind: 'view', items: [item] })),
        ]),
    [groups, search, expandedKey],
  );
  return (
    <>
      {searchable && (
        <input
          type="search"
          aria-label={`Find ${domain}`}
          placeholder={`Find ${domain}`}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
      )}
      <VirtualList
        label={`The gallery’s ${domain}`}
        className="gallery-list"
        rows={rows}
        rowHeight={46}
        getKey={({ kind, items }) => `${kind} ${items[0].id}`}
      >
        {(row) => {
          const labelKey = getLabelKey(row.items[0]);
          const open = labelKey === expandedKey;
          const onToggle = (): void => setExpandedKey(open ? null : labelKey);
          return <GalleryRow row={row} open={open} onToggle={onToggle} onRename={() => setRenaming(row)} />;
        }}
      </VirtualList>
      {renaming && <LabelDialog row={renaming} onClose={() => setRenaming(null)} />}
    </>
  );
}

function GalleryRow(props: { row: Row; open: boolean; onToggle: () => void; onRename: () => void }): ReactNode {
  const { row, open, onToggle, onRename } = props;
  const [first] = row.items;
  const name = row.kind === 'label' ? first.object : `the view ${first.name}`;
  return (
    <div className={`gallery-row of-${row.kind}`}>
      {row.kind === 'label' ? (
        <button type="button" className="row quiet" aria-expanded={open} title={first.object} onClick={onToggle}>
          <Thumbnail item={first} />
          <span className="names">
            <strong>{first.object}</strong>
            <small>
              {first.category !== first.object && `${first.category} · `}
              {formatCount(row.items.length, row.items.every(({ triangleCount }) => triangleCount) ? 'mesh' : 'view')}
              <ChevronRight size={12} />
            </small>
          </span>
        </button>
      ) : (
        <div className="row" title={first.name}>
          <Thumbnail item={first} />
          <span className="names">
            <span>{first.name}</span>
            <small>
              {first.triangleCount
                ? formatCount(first.triangleCount, 'triangle')
                : formatCount(first.pointCount, 'point')}
            </small>
          </span>
        </div>
      )}
      <span className="row-actions">
        {!isDemo(first) && (
          <button type="button" className="quiet" aria-label={`Relabel ${name}`} title="Relabel" onClick={onRename}>
            <Pencil size={14} />
          </button>
        )}
        <button
          type="button"
          className="quiet"
          aria-label={`Remove ${name}`}
          title="Remove"
          onClick={() => removeViews(row.items)}
        >
          <X size={14} />
        </button>
      </span>
    </div>
  );
}

function LabelDialog({ row: { kind, items }, onClose }: { row: Row; onClose: () => void }): ReactNode {
  const domain = useStore((state) => state.domain);
  const [{ name, object, category }] = items;
  return (
    <NameDialog
      title={`Relabel ${kind === 'label' ? object : `the view ${name}`}`}
      fields={{ Name: object, ...(domain === 'objects' && { Category: category === object ? '' : category }) }}
      hint={`Give it the label of another ${DOMAIN_TEXTS[domain].noun} to join the two.`}
      onSave={(newName, newCategory) =>
        relabelViews(items, { object: newName, category: newCategory || (category === object ? undefined : newName) })
      }
      onClose={onClose}
    />
  );
}
