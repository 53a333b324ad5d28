import { type ReactNode, useState } from 'react';
import { playLive } from './store';

/** The address lives only in this field: no link or stored value can make the page connect anywhere. */
export function LiveForm(): ReactNode {
  const [address, setAddress] = useState('');
  return (
    <form
      className="live-form"
      onSubmit={(event) => {
        event.preventDefault();
        const trimmed = address.trim();
        void playLive(trimmed.includes('://') ? trimmed : `ws://${trimmed}`);
      }}
    >
      <label htmlFor="live-address">Or a live camera, through rosbridge:</label>
      <input
        id="live-address"
        type="text"
        inputMode="url"
        spellCheck={false}
        placeholder="ws://robot:9090"
        value={address}
        onChange={({ target }) => setAddress(target.value)}
      />
      <button type="submit" disabled={address.trim() === ''}>
        Connect
      </button>
    </form>
  );
}
