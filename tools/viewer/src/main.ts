// Signs in, and starts the viewer or says why it cannot.
import { Client, EpicycleError } from 'epicycle-client';
import { Simulation } from 'epicycle-client/wasm';
import wasm from 'wasm-bytes';
import { App } from './app.js';
import { byId, field, setText } from './panels/dom.js';
import { Display } from './scene/display.js';
import { Session } from './session.js';

const TOKEN_KEY = 'epicycle-token';

/** A fragment never reaches a server's log. It moves to this tab's storage, so as not to be shared with the address. */
function takeToken(): string | undefined {
  const given = new URLSearchParams(location.hash.slice(1)).get('token');
  if (given) {
    sessionStorage.setItem(TOKEN_KEY, given);
    history.replaceState(null, '', location.pathname + location.search);
  }
  return sessionStorage.getItem(TOKEN_KEY) ?? undefined;
}

function showGate(title: string, reason: string, asksForToken: boolean): void {
  const form = byId<HTMLFormElement>('sign-in');
  setText(byId('gate-title'), title);
  setText(byId('gate-reason'), reason);
  form.hidden = !asksForToken;
  byId('gate').hidden = false;
  document.exitPointerLock();
  form.onsubmit = (event) => {
    event.preventDefault();
    sessionStorage.setItem(TOKEN_KEY, field(form, 'token').value.trim());
    location.reload();
  };
}

function explain(error: EpicycleError, hasToken: boolean): void {
  if (error.reason === 'disconnected') {
    showGate(
      'The server cannot be reached',
      "It may have stopped, or it may not accept this page's origin. Reload to try again.",
      false,
    );
  } else if (hasToken) {
    showGate(error.reason === 'kicked' ? 'You were sent away' : 'The server refused you', error.message, true);
  } else {
    showGate(
      'This world needs a token',
      'Open the link that the server printed when it started, or make a token.',
      true,
    );
  }
}

/** The viewer works without it, so a browser that refuses wasm is only told of in its console. */
async function loadSimulation(): Promise<Simulation | undefined> {
  if (wasm.length === 0) return undefined;
  return Simulation.load(wasm).catch((error: unknown) => void console.warn('There is no prediction:', error));
}

async function main(): Promise<void> {
  const token = takeToken();
  // A link that is pasted over this page changes only the fragment, which loads nothing.
  addEventListener('hashchange', () => location.reload());
  const display = Display.open(byId('picture'), new URLSearchParams(location.search).get('quality'));
  if (!display)
    return showGate('The viewer needs WebGL 2', 'This browser does not have it, or has it turned off.', false);
  try {
    const url = new URL('ws', location.href).href.replace(/^http/, 'ws');
    const prediction = await loadSimulation();
    const client = await Client.connect({ url, token, prediction });
    client.on('closed', (error) => explain(error, true));
    new App(await Session.start(client, prediction !== undefined), display).start();
  } catch (error) {
    if (!(error instanceof EpicycleError)) throw error;
    explain(error, token !== undefined);
  }
}

void main();
