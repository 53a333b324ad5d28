import { Cpu } from 'lucide-react';
import type { ReactNode } from 'react';
import { showDomain } from '../store/startup';
import { setState, useStore } from '../store/state';
import { DOMAINS, TABS } from '../store/url';
import { Help } from './Help';
import { Segmented } from './Segmented';
import { SettingsMenu } from './SettingsMenu';
import { ThemeSwitch } from './ThemeSwitch';

export function Header(): ReactNode {
  const domain = useStore((state) => state.domain);
  const tab = useStore((state) => state.tab);
  const engine = useStore((state) => state.engine);
  return (
    <header className="header">
      <h1>
        <img src="./icon.svg" alt="" width={24} height={24} />
        Cloudmatch
      </h1>
      <Segmented label="What to recognise" options={DOMAINS} value={domain} onChange={showDomain} />
      <Segmented label="View" options={TABS} value={tab} onChange={(next) => setState({ tab: next })} />
      <span className="adapter" title="Everything runs here. Your files never leave this machine.">
        {engine.status === 'ready' && (
          <>
            <Cpu size={14} /> <span>{engine.software ? `No GPU: ${engine.name}` : engine.name}</span>
          </>
        )}
      </span>
      <div className="actions">
        <ThemeSwitch />
        <Help />
        <SettingsMenu />
      </div>
    </header>
  );
}
