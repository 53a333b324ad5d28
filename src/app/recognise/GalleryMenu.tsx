import { Download, Ellipsis, Pencil, Plus, Trash2, Upload } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import type { NamedGallery } from '../../gallery/named-galleries';
import { listPickedFiles } from '../shell/files';
import {
  createGallery,
  deleteGallery,
  exportGallery,
  importGalleries,
  renameGallery,
  switchGallery,
} from '../store/galleries';
import { isDemo, useStore } from '../store/state';
import { NameDialog } from './NameDialog';

/** Chooses among the stored galleries, and acts on the open one as a whole. */
export function GalleryMenu({ gallery }: { gallery: NamedGallery }): ReactNode {
  const galleries = useStore((state) => state.galleries);
  const empty = useStore(({ objects, places }) => [objects, places].every(({ gallery }) => gallery.every(isDemo)));
  // Another tab may delete the gallery, and so open another here, while it is being renamed.
  const [naming, setNaming] = useState<'new' | NamedGallery | null>(null);
  const picker = useRef<HTMLInputElement>(null);
  const actions = [
    { Icon: Plus, title: 'New gallery', act: () => setNaming('new') },
    { Icon: Upload, title: 'Open a gallery file', act: () => picker.current?.click() },
    { Icon: Download, title: 'Export as a file', act: () => exportGallery(gallery), disabled: empty, always: true },
    { Icon: Pencil, title: 'Rename gallery', act: () => setNaming(gallery) },
    { Icon: Trash2, title: 'Delete gallery', act: () => deleteGallery(gallery) },
    // A server has one gallery, which its command line chooses.
  ].filter(({ always }) => always || !gallery.storage);
  return (
    <div className="gallery-choice">
      <select
        aria-label="Stored gallery"
        value={gallery.id}
        onChange={({ target }) => switchGallery(Number(target.value))}
      >
        {galleries.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </select>
      <button type="button" aria-label="Gallery actions" title="Gallery actions" popoverTarget="gallery-actions">
        <Ellipsis size={15} />
      </button>
      <div id="gallery-actions" popover="auto" className="menu gallery-actions">
        {actions.map(({ Icon, title, act, disabled }) => (
          <button
            key={title}
            type="button"
            className="quiet"
            disabled={disabled}
            popoverTarget="gallery-actions"
            popoverTargetAction="hide"
            onClick={act}
          >
            <Icon size={15} /> {title}
          </button>
        ))}
      </div>
      <input
        ref={picker}
        type="file"
        hidden
        onChange={({ target }) => {
          if (target.files) void importGalleries(listPickedFiles(target.files));
          target.value = '';
        }}
      />
      {naming && (
        <NameDialog
          title={naming === 'new' ? 'New gallery' : 'Rename gallery'}
          fields={{ Name: naming === 'new' ? '' : naming.name }}
          onSave={(name) => (naming === 'new' ? createGallery(name) : renameGallery(naming, name))}
          onClose={() => setNaming(null)}
        />
      )}
    </div>
  );
}
