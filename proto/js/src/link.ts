// JSON-RPC over one WebSocket, for as long as that stays open.
import type { MethodName, Params, Result } from './methods.js';

/** As much of a WebSocket as is used. Those of browsers, of Node 22 and of the `ws` package all fit. */
export interface Socket {
  readonly readyState?: number;
  send(text: string): void;
  close(): void;
  addEventListener(type: 'open' | 'close' | 'error', listener: () => void): void;
  addEventListener(type: 'message', listener: (event: { data: unknown }) => void): void;
}
export type SocketClass = new (url: string) => Socket;

/** `reason` is one of the server's, or else `disconnected`, `kicked` or `bad_message`. */
export class EpicycleError extends Error {
  override readonly name = 'EpicycleError';

  constructor(
    readonly reason: string,
    message: string,
    readonly path?: string,
    /** For `moved`: the HOST:PORT of the node to ask. */
    readonly server?: string,
  ) {
    super(message);
  }
}

interface Message {
  id?: number | null;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { message: string; data?: { reason?: string; path?: string; server?: string } };
}

export interface LinkListener {
  opened(): void;
  /** With the size of each message, in characters. */
  heard(size: number): void;
  notified(method: string, params: unknown): void;
  closed(why: EpicycleError): void;
}

const SOCKET_OPEN = 1;

export class Link {
  private readonly waiting = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
  private lastId = 0;
  private state: 'opening' | 'open' | 'closed' = 'opening';

  constructor(
    private readonly socket: Socket,
    private readonly listener: LinkListener,
  ) {
    const lose = () => this.close(new EpicycleError('disconnected', 'there is no connection to the server'));
    socket.addEventListener('close', lose);
    socket.addEventListener('error', lose);
    socket.addEventListener('message', ({ data }) => this.read(String(data)));
    socket.addEventListener('open', () => {
      if (this.state !== 'opening') return;
      this.state = 'open';
      listener.opened();
    });
  }

  get isClosed(): boolean {
    return this.state === 'closed';
  }

  call<Name extends MethodName>(method: Name, params: Params<Name>): Promise<Result<Name>> {
    if (this.state !== 'open') return Promise.reject(new EpicycleError('disconnected', 'the connection is closed'));
    return new Promise((resolve, reject) => {
      const id = ++this.lastId;
      this.send({ id, method, params });
      this.waiting.set(id, { resolve, reject });
    });
  }

  notify<Name extends MethodName>(method: Name, params: Params<Name>): void {
    if (this.state === 'open') this.send({ method, params });
  }

  /** Every call that still waits is rejected with `why`. */
  close(why: EpicycleError): void {
    if (this.state === 'closed') return;
    this.state = 'closed';
    this.socket.close();
    for (const call of this.waiting.values()) call.reject(why);
    this.waiting.clear();
    this.listener.closed(why);
  }

  /** A socket starts to close some time before it says so, and a browser logs an error for what is sent meanwhile. */
  private send(message: Message): void {
    const { readyState = SOCKET_OPEN } = this.socket;
    if (readyState === SOCKET_OPEN) this.socket.send(JSON.stringify({ jsonrpc: '2.0', ...message }));
  }

  private read(text: string): void {
    if (this.state !== 'open') return;
    this.listener.heard(text.length);
    const message = parse(text);
    if (!message) this.close(new EpicycleError('bad_message', 'the server sent something that is not JSON-RPC'));
    else if (message.method !== undefined) this.listener.notified(message.method, message.params);
    else this.settle(message);
  }

  private settle({ id, result, error }: Message): void {
    // Replies come in order, so one to a request too large to read, which has no id, is for the oldest.
    const key = id ?? this.waiting.keys().next().value ?? 0;
    const call = this.waiting.get(key);
    this.waiting.delete(key);
    const { reason = 'unknown', path, server } = error?.data ?? {};
    if (error) call?.reject(new EpicycleError(reason, error.message, path, server));
    else call?.resolve(result);
  }
}

function parse(text: string): Message | undefined {
  try {
    const message: unknown = JSON.parse(text);
    return typeof message === 'object' && message !== null ? message : undefined;
  } catch {
    return undefined;
  }
}
