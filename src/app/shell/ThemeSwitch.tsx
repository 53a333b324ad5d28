import { Contrast } from 'lucide-react';
import { type ReactNode, useLayoutEffect } from 'react';
import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import { CommandButton } from './CommandButton';
import { useShortcuts } from './shortcuts';

const useTheme = create(persist(() => ({ theme: 'system' }), { name: 'cloudmatch-theme' }));

/** Switching back to the system's theme follows the system again. */
function switchTheme(): void {
  const [system, other] = matchMedia('(prefers-color-scheme: dark)').matches ? ['dark', 'light'] : ['light', 'dark'];
  useTheme.setState(({ theme }) => ({ theme: theme === 'system' || theme === system ? other : 'system' }));
}

export function ThemeSwitch(): ReactNode {
  const { theme } = useTheme();
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  useShortcuts({ theme: switchTheme });
  return <CommandButton command="theme" Icon={Contrast} onClick={switchTheme} />;
}
