import { useEffect, useEffectEvent } from 'react';

/** Gives a view that covers its tab an entry in the history, so that the browser's Back calls `onClose`. */
export function useBackToClose(onClose: () => void, isOpen = true): void {
  const closeOnLeave = useEffectEvent(() => history.state?.isDetail || onClose());
  useEffect(() => {
    if (!isOpen) return;
    if (!history.state?.isDetail) history.pushState({ ...history.state, isDetail: true }, '');
    const listener = (): void => void closeOnLeave();
    window.addEventListener('popstate', listener);
    return () => window.removeEventListener('popstate', listener);
  }, [isOpen]);
}
