import { SlidersHorizontal } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { resolveSettings, SETTING_NAMES, SETTINGS, type Settings } from '../../client';
import { UNITS, type Units } from '../../data/cloud';
import { changeSettings, restoreDefaults } from '../store/galleries';
import { getState, setState, useStore } from '../store/state';

export function SettingsMenu(): ReactNode {
  const domain = useStore((state) => state.domain);
  const units = useStore((state) => state.units);
  return (
    <>
      <button type="button" popoverTarget="settings">
        <SlidersHorizontal size={15} /> Settings
      </button>
      <div id="settings" popover="auto" className="menu settings">
        {domain === 'objects' && (
          <label>
            <span>
              Cloud units <small>Of the cloud files that you open next</small>
            </span>
            <select
              value={units ?? ''}
              onChange={(event) => setState({ units: (event.target.value as Units) || undefined })}
            >
              <option value="">inferred</option>
              {Object.keys(UNITS).map((name) => (
                <option key={name}>{name}</option>
              ))}
            </select>
          </label>
        )}
        <p className="note">These tune the paper’s methods. The default method has no settings.</p>
        {SETTING_NAMES[domain].map((name) => (
          <label key={name} htmlFor={name}>
            <span>
              {SETTINGS[name].title} <small>{SETTINGS[name].help}</small>
            </span>
            <SettingField name={name} />
          </label>
        ))}
        <button type="button" onClick={restoreDefaults}>
          Restore the defaults
        </button>
      </div>
    </>
  );
}

function SettingField({ name }: { name: keyof Settings }): ReactNode {
  const value = useStore((state) => state.settings[name]);
  const [error, setError] = useState('');
  const { choices, range: limits, isInteger } = SETTINGS[name];
  const change = (next: number | string | boolean | undefined): void => {
    const settings = resolveSettings({ ...getState().settings, [name]: next });
    if (settings[name] !== value) changeSettings(settings);
  };
  if (typeof value === 'boolean') {
    return <input id={name} type="checkbox" checked={value} onChange={(event) => change(event.target.checked)} />;
  }
  if (choices) {
    return (
      <select id={name} value={String(value)} onChange={(event) => change(choices[event.target.selectedIndex])}>
        {choices.map((option) => (
          <option key={option}>{option}</option>
        ))}
      </select>
    );
  }
  // Applied once it is typed in full, since every change describes the whole gallery again.
  const commit = (input: HTMLInputElement): void => {
    try {
      change(input.value === '' && !input.validity.badInput ? undefined : input.valueAsNumber);
    } catch (error) {
      setError(`${(error as Error).message}. It is unchanged.`);
    }
    input.value = `${getState().settings[name] ?? ''}`;
  };
  return (
    <>
      <input
        onInput={() => setError('')}
        key={value}
        id={name}
        type="number"
        step={isInteger ? 1 : 'any'}
        min={limits?.[0]}
        max={limits?.[1]}
        defaultValue={value ?? ''}
        placeholder="paper’s"
        onBlur={(event) => commit(event.currentTarget)}
        onKeyDown={(event) => event.key === 'Enter' && commit(event.currentTarget)}
      />
      {error && <small role="alert">{error}</small>}
    </>
  );
}
