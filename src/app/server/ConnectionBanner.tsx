import { Unplug } from 'lucide-react';
import type { ReactNode } from 'react';
import { useStore } from '../store/state';
import { SERVER_MODE, useConnection } from './connection';

export function ConnectionBanner(): ReactNode {
  const isLost = useConnection((state) => state.isLost);
  const gallery = useStore((state) => state.openGallery);
  if (!isLost) return null;
  const galleryOption = gallery?.storage === 'file' ? ` --gallery ${gallery.name}` : '';
  const command = SERVER_MODE === 'always' ? `cloudmatch ui --port ${location.port}${galleryOption}` : 'npm start';
  return (
    <div className="notice connection-lost" role="alert">
      <Unplug size={18} />
      <p>
        <strong>The server has stopped.</strong> Nothing is recognised or saved until it is back. Run{' '}
        <code>{command}</code>, and this page carries on.
      </p>
    </div>
  );
}
