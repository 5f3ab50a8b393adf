// Calls to the server. Addresses are relative, so that the page works under any path.

import { byId } from './dom.js';
import { stored } from './storage.js';

/** @import { Catalog, Health, Info, RunEvent, Verdict } from './types.js' */

/** A reply with a status other than success. Its message is the body. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} body
   */
  constructor(status, body) {
    super(body.trim() || `The server replied with status ${status}.`);
    this.status = status;
  }
}

/** @param {unknown} error */
export function causeOf(error) {
  if (error instanceof TypeError) return 'The connection to the server failed.';
  return error instanceof Error ? error.message : String(error);
}

const storedToken = stored('sessionStorage', '1.token');
let token = storedToken.get();
/** @type {Promise<boolean> | undefined} */
let asking;

/** Sends "change" when the user has given a token. */
export const tokens = new EventTarget();
const tokenButton = byId('enter-token', HTMLElement);
tokenButton.onclick = askForToken;

/** Resolves to whether the user gave a token. Calls that are refused at the same time share one dialog. */
function askForToken() {
  const dialog = byId('token-dialog', HTMLDialogElement);
  const field = byId('token', HTMLInputElement);
  asking ??= new Promise((resolve) => {
    byId('token-refused', HTMLElement).hidden = token === '';
    dialog.returnValue = '';
    dialog.onclose = () => {
      const given = dialog.returnValue === 'ok';
      token = given ? field.value.trim() : '';
      storedToken.set(token);
      field.value = '';
      asking = undefined;
      tokenButton.hidden = given;
      resolve(given);
      if (given) tokens.dispatchEvent(new Event('change'));
    };
    dialog.showModal();
  });
  return asking;
}

/**
 * @param {string} path
 * @param {{method?: string, body?: string | Blob, signal?: AbortSignal, quiet?: boolean}} options
 *   A quiet call never asks for the token.
 */
async function call(path, { method = 'POST', body, signal, quiet = false }) {
  for (;;) {
    const sent = token;
    const headers = new Headers();
    if (typeof body === 'string') headers.set('Content-Type', 'application/sparql-query');
    if (sent) headers.set('Authorization', `Bearer ${sent}`);
    const response = await fetch(path, { method, body, headers, signal });
    if (response.ok) return response;
    const isJSON = response.headers.get('Content-Type') === 'application/json';
    const refusal = new Refusal(response.status, isJSON ? String((await response.json()).error) : await response.text());
    if (response.status === 401 && sent === token) tokenButton.hidden = false;
    if (response.status !== 401 || quiet || (sent === token && !(await askForToken()))) throw refusal;
  }
}

/**
 * Yields the value on each line of a response, with the line's length.
 * @template T
 * @param {Response} response
 * @returns {AsyncGenerator<[T, number]>}
 */
async function* lines(response) {
  if (!response.body) return;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let begun = '';
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const parts = chunk.value.split('\n');
    parts[0] = begun + parts[0];
    begun = parts.pop() ?? '';
    for (const line of parts) yield [JSON.parse(line), line.length];
  }
}

/** @type {() => Promise<Info>} */
export const info = async () => (await call('workbench/info', { method: 'GET' })).json();

/** @type {() => Promise<Catalog>} */
export const catalog = async () => (await call('workbench/catalog', { method: 'GET', quiet: true })).json();

/** @type {(signal: AbortSignal) => Promise<AsyncGenerator<[Health, number]>>} */
export const health = async (signal) => lines(await call('workbench/health', { signal }));

/** @type {(query: string, signal?: AbortSignal) => Promise<Verdict>} */
export const check = async (query, signal) => (await call('workbench/check', { body: query, signal, quiet: true })).json();

/** @type {(mode: 'run' | 'explain', query: string, signal: AbortSignal) => Promise<AsyncGenerator<[RunEvent, number]>>} */
export const follow = async (mode, query, signal) => lines(await call(`workbench/${mode}`, { body: query, signal }));

/** @type {(id: string) => Promise<Response>} */
export const cancel = (id) => call(`workbench/cancel/${id}`, { quiet: true });

/** @type {(table: Blob, signal: AbortSignal) => Promise<Response>} */
export const save = (table, signal) => call('workbench/save', { body: table, signal });
