import { FilePlus, FolderOpen } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import type { DroppedFile } from './files';
import { listPickedFiles } from './files';

interface OpenProps {
  /** Completes "Open files …". */
  purpose: string;
  onOpen: (files: DroppedFile[]) => void;
}

export function OpenButtons(props: OpenProps): ReactNode {
  return (
    <div className="open-buttons">
      <OpenButton {...props} kind="files" />
      <OpenButton {...props} kind="folder" />
    </div>
  );
}

function OpenButton({ purpose, onOpen, kind }: OpenProps & { kind: 'files' | 'folder' }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <button type="button" aria-label={`Open ${kind} ${purpose}`} onClick={() => input.current?.click()}>
        {kind === 'files' ? <FilePlus size={15} /> : <FolderOpen size={15} />} {kind === 'files' ? 'Files' : 'Folder'}
      </button>
      <input
        ref={input}
        type="file"
        hidden
        multiple
        {...(kind === 'folder' && { webkitdirectory: '' })}
        onChange={({ target }) => {
          if (target.files?.length) onOpen(listPickedFiles(target.files));
          target.value = '';
        }}
      />
    </>
  );
}
