import '@fontsource-variable/inter/wght.css';
import './styles/base.css';
import './styles/shell.css';
import './styles/notices.css';
import './styles/recognise.css';
import './styles/viewer.css';
import './styles/compare.css';
import './styles/evaluate.css';
import './styles/map.css';
import './styles/tools.css';
import './styles/narrow.css';
import { startTransition } from 'react';
import { createRoot } from 'react-dom/client';
import { SERVER_MODE } from './server/connection';
import { App } from './shell/App';
import { startApp } from './store/startup';
import { syncWithUrl } from './store/url';

syncWithUrl();
void startApp();
// It cannot be fetched any more once the server has stopped.
if (SERVER_MODE) void import('./server/recovery').then(({ startRecovery }) => startRecovery());
// As a transition, the first render comes in short tasks.
startTransition(() => createRoot(document.getElementById('root') as HTMLElement).render(<App />));
