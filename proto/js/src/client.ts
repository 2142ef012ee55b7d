// A session with a server, which outlives any one connection.
import { fromBase64, toBase64 } from './bytes.js';
import { Clock } from './clock.js';
import { KeptPicture } from './crossing.js';
import { Emitter } from './emitter.js';
import { EpicycleError, Link } from './link.js';
import type { SocketClass } from './link.js';
import type { MethodName, Params, Result, Watch } from './methods.js';
import { Moment } from './moment.js';
import { readPacket } from './packet.js';
import type { Packet } from './packet.js';
import type { Forecast, Foresight, Prediction, Predictor } from './prediction.js';
import type { Snapshot, Welcome, WorldEvent } from './records.js';
import { Replica } from './replica.js';
import { writeReport } from './report.js';
import type { Input } from './report.js';

export interface Options {
  /** Such as `ws://127.0.0.1:7777/ws`. */
  url: string;
  /** A function is asked at each connection, so it can renew a token that has expired. Guests have none. */
  token?: string | (() => string | Promise<string>);
  /** By default the global one, which Node has from version 22. */
  WebSocket?: SocketClass;
  /** True by default. */
  reconnect?: boolean;
  /** A connection that says nothing for this long, even when asked, is taken for lost. 15,000 by default. */
  timeoutMs?: number;
  /** A `Simulation` from `epicycle-client/wasm`, for a watch with `predict`. */
  prediction?: Prediction;
}

export interface ClientEvents {
  /** Connected again, with the watches restored. */
  reconnected: Welcome;
  /** It has followed its player to another node of a cluster, with the watches restored. */
  moved: { server: string };
  /** The connection was lost, and another is being sought. */
  disconnected: EpicycleError;
  /** For good: by `close`, a kick, or a refusal that trying again cannot mend. */
  closed: EpicycleError;
  event: WorldEvent;
  snapshot: Snapshot;
  /** A packet has brought the replica up to this tick. */
  packet: { tick: number };
  /** The prediction was reconciled with the server's state, and had been wrong by so many metres. */
  corrected: { distance: number };
  message: { from: string; data: unknown };
  input_failed: { reason: string; message: string };
  watch_ended: { watch: string };
  'replay.jumped': { tick: number; time: number };
  'replay.offered': { token: string; entity: string; start: number; end: number };
  'replay.ended': { tick: number; time: number };
}

const FORWARDED = new Set([
  'event',
  'snapshot',
  'message',
  'input_failed',
  'watch_ended',
  'replay.jumped',
  'replay.offered',
  'replay.ended',
]);
const FINAL_REASONS = new Set(['unsupported_protocol', 'bad_token', 'token_expired', 'banned', 'forbidden', 'kicked']);
const DEFAULT_DELAY_MS = 100;
/** A picture older than this is not what a player is aiming by. */
const FRESH_PICTURE_MS = 100;
const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 4000;
/** Nodes send a player to and fro while their ship is between two, so later referrals wait a little. */
const PROMPT_REFERRALS = 3;
const MOST_REFERRALS = 60;
const REFERRAL_WAIT_MS = 50;
/** An input from this long before a node's last packet may have come too late for it. */
const UNSURE_INPUT_MS = 250;

export class Client extends Emitter<ClientEvents> {
  /** These three are replaced at each connection. */
  welcome!: Welcome;
  replica!: Replica;
  clock!: Clock;
  state: 'connecting' | 'connected' | 'reconnecting' | 'closed' = 'connecting';
  /** Characters received so far, which is bytes for all but text outside ASCII. */
  received = 0;

  private link?: Link;
  private predictor?: Predictor;
  private readonly watches = new Map<string, { params: Watch; id: string }>();
  private subscribedAfter?: number;
  private lastInput = 0;
  private delayMs = DEFAULT_DELAY_MS;
  private drawn?: { time: number; at: number };
  private heardAt = 0;
  private watchdog?: ReturnType<typeof setInterval>;
  private retry?: ReturnType<typeof setTimeout>;
  /** Of the node that it was last sent to. */
  private url?: string;
  private crossing?: Promise<void>;
  private picture?: KeptPicture;
  private packetAt = 0;
  /** The latest for each entity, to give again after a crossing. */
  private readonly inputs = new Map<string, { input: Input; at: number }>();

  private constructor(private readonly options: Options) {
    super();
  }

  /** Resolves once the server has answered `hello`. This first attempt is not repeated. */
  static async connect(options: Options): Promise<Client> {
    const client = new Client(options);
    await client.open();
    client.state = 'connected';
    return client;
  }

  /** Rejects with an `EpicycleError`. A call is never sent twice: give a command a `key` to repeat it safely. */
  call<Name extends MethodName>(method: Name, params: Params<Name>): Promise<Result<Name>> {
    if (this.crossing) return this.crossing.then(() => this.call(method, params));
    // A command with a key must be the same each time that it is sent.
    if (method === 'weapon.fire' && this.replica.taken !== 0 && !('key' in params)) {
      params = { seen_at: this.seenAt(), ...params };
    }
    if (this.state === 'connected' && this.link) return this.link.call(method, params);
    return Promise.reject(new EpicycleError('disconnected', 'there is no connection to the server'));
  }

  /** Starts a watch that is restored after a reconnection. It is binary, and so feeds `replica`, unless it says not. */
  async watch(view: Watch): Promise<void> {
    const params: Watch = { encoding: 'binary', ...view };
    const { id } = await this.call('watch', params);
    for (const [key, other] of this.watches) {
      if (params.encoding === 'binary' && other.params.encoding === 'binary') this.watches.delete(key);
    }
    this.watches.set(keyOf(params), { params, id });
  }

  /** Ends the watch from an entity or a frame, named as it was to `watch`, or else all of them. */
  async unwatch(view?: Pick<Watch, 'entity' | 'frame'>): Promise<void> {
    if (view) this.watches.delete(keyOf(view));
    else this.watches.clear();
    await this.call('unwatch', view ?? {});
  }

  /** For admins: every event after the `seq` given, or from now on, with none missed across a reconnection. */
  async subscribe(after?: number): Promise<void> {
    this.subscribedAfter = (await this.call('event.subscribe', { after })).seq;
  }

  /** Sets an entity's sticks and triggers with no reply. It needs a binary watch, and is dropped while disconnected. */
  input(input: Input): void {
    this.inputs.set(input.entity, { input, at: performance.now() });
    if (this.state !== 'connected' || this.crossing) return;
    this.report([input.triggers ? { seen_at: this.seenAt(), ...input } : input]);
  }

  /** The world as it should be drawn now. The delay should cover about two snapshots. */
  moment(delayMs = DEFAULT_DELAY_MS): Moment {
    const now = performance.now();
    const [tick, forecast] = [this.clock.viewTick(now, delayMs), this.forecast(now)];
    const kept = this.picture?.moment(now, this.replica, tick, forecast);
    if (!kept) this.picture = undefined;
    const moment = kept ?? new Moment(this.replica, tick, forecast);
    this.delayMs = delayMs;
    this.drawn = { time: moment.time, at: now };
    const distance = this.predictor?.takeCorrection();
    if (distance !== undefined) this.emit('corrected', { distance });
    return moment;
  }

  close(): void {
    this.finish(new EpicycleError('disconnected', 'the client was closed'));
  }

  /** Under warp a round trip is too long to see ahead. In a pause there is nothing ahead, and a stale guess would stay. */
  private forecast(now: number): Forecast | undefined {
    const { predictor, clock } = this;
    const watched = [...this.watches.values()].find(({ params }) => params.predict)?.params.entity;
    if (!predictor || watched === undefined || clock.warp > 1 || clock.warp === 0) return undefined;
    const own =
      this.replica.entities.get(watched) ??
      [...this.replica.entities.values()].find(({ facts }) => facts.name === watched);
    const tick = clock.inputTick(now);
    const entities = new Map<string, Foresight>();
    const add = (id: string) => {
      const ahead = predictor.predict(id);
      if (ahead) entities.set(id, ahead);
      if (ahead?.motion === 'seated') add(ahead.frame.slice('i:'.length));
    };
    predictor.setClock(now, tick, clock.warp);
    if (own) add(own.facts.id);
    return { tick, entities };
  }

  /** The world time on the screen: that of the last moment that was asked for, if that was just now. */
  private seenAt(): number {
    const now = performance.now();
    if (this.drawn && now - this.drawn.at < FRESH_PICTURE_MS) return this.drawn.time;
    return this.clock.viewTick(now, this.delayMs) / this.replica.tickHz;
  }

  /** Says hello, to whichever node it is referred to. `pass` is the token that the last node gave. */
  private async greet(pass?: string): Promise<Link> {
    const { token: own } = this.options;
    const token = pass ?? (typeof own === 'function' ? await own() : own);
    for (let referrals = 0; ; referrals++) {
      const link = await this.dial();
      try {
        this.welcome = await link.call('hello', { protocol: 1, token });
        return link;
      } catch (error) {
        const { reason, server } = error as EpicycleError;
        link.close(error as EpicycleError);
        if (pass && (reason === 'bad_token' || reason === 'token_expired')) return this.greet();
        if (reason !== 'moved' || !server || referrals === MOST_REFERRALS) throw error;
        this.aimAt(server);
        if (referrals >= PROMPT_REFERRALS) await new Promise((resolve) => setTimeout(resolve, REFERRAL_WAIT_MS));
      }
    }
  }

  private aimAt(server: string): void {
    this.url = this.options.url.replace(/(?<=\/\/)[^/?]*/, () => server);
  }

  private cross({ server, token }: { server: string; token: string }): void {
    const why = new EpicycleError('moved', `the player has moved to ${server}`, undefined, server);
    if (this.state === 'reconnecting') return this.link?.close(why);
    const unsureSince = this.packetAt - UNSURE_INPUT_MS;
    const succeed = () => {
      this.crossing = undefined;
      for (const { input, at } of [...this.inputs.values()]) if (at >= unsureSince) this.input(input);
      if (this.state === 'connected') this.emit('moved', { server });
    };
    const fail = (error: EpicycleError) => {
      if (this.crossing !== crossing) return;
      this.crossing = this.picture = undefined;
      this.lose(error);
    };
    if (this.replica?.taken) this.picture = new KeptPicture(this.moment(this.delayMs));
    this.aimAt(server);
    // It starts once all that the last link has answered has been dealt with.
    const crossing: Promise<void> = new Promise((resolve) => setTimeout(resolve))
      .then(() => this.open(token))
      .then((link) => this.restore(link))
      .then(succeed, fail);
    this.crossing = crossing;
    this.link?.close(why);
  }

  private async open(pass?: string): Promise<Link> {
    const link = await this.greet(pass);
    this.replica = new Replica(this.welcome.tick_hz);
    // All nodes share one clock.
    if (!this.picture || !this.crossing) {
      this.picture = undefined;
      this.clock = new Clock(this.welcome.tick_hz);
      this.clock.observe(performance.now(), this.welcome.tick, this.welcome.warp);
    }
    this.predictor = this.options.prediction?.predictor(this.welcome);
    this.lastInput = 0;
    return link;
  }

  private dial(): Promise<Link> {
    const Socket = this.options.WebSocket ?? (globalThis as { WebSocket?: SocketClass }).WebSocket;
    if (!Socket) throw new TypeError('this runtime has no WebSocket: pass one, such as that of the ws package');
    if (this.state === 'closed') throw new EpicycleError('disconnected', 'the client was closed');
    return new Promise((resolve, reject) => {
      const link: Link = new Link(new Socket(this.url ?? this.options.url), {
        opened: () => resolve(link),
        heard: (size) => {
          this.received += size;
          this.heardAt = performance.now();
        },
        notified: (method, params) => this.hear(method, params),
        closed: (why) => {
          reject(why);
          this.lose(why);
        },
      });
      this.link = link;
      this.guard(link);
    });
  }

  /** A connection can die with no sign, so a quiet one is asked something, and given up if that gets no answer. */
  private guard(link: Link): void {
    const period = (this.options.timeoutMs ?? 15000) / 3;
    let quietSpells = 0;
    let heardAt = this.heardAt;
    this.watchdog = setInterval(() => {
      quietSpells = heardAt === this.heardAt ? quietSpells + 1 : 0;
      heardAt = this.heardAt;
      if (quietSpells >= 3) link.close(new EpicycleError('disconnected', 'the server stopped answering'));
      else if (quietSpells === 1) link.call('entity.list', { limit: 1 }).catch(() => undefined);
    }, period);
  }

  private lose(why: EpicycleError): void {
    clearInterval(this.watchdog);
    if (this.state !== 'connected' || this.crossing) return;
    if (this.options.reconnect === false) return this.finish(why);
    this.state = 'reconnecting';
    this.reconnectIn(FIRST_RETRY_MS);
    this.emit('disconnected', why);
  }

  /** The wait is spread at random, so that a restarted server is not met by all its clients at once. */
  private reconnectIn(ms: number): void {
    const fail = (error: unknown) => {
      // The node may be gone for good, and the first server knows the way to the next.
      this.url = undefined;
      if (error instanceof EpicycleError && FINAL_REASONS.has(error.reason)) this.finish(error);
      else if (this.state === 'reconnecting') this.reconnectIn(Math.min(2 * ms, LAST_RETRY_MS));
    };
    const succeed = () => {
      if (this.state !== 'reconnecting') return;
      this.state = 'connected';
      this.emit('reconnected', this.welcome);
    };
    const attempt = () =>
      void this.open()
        .then((link) => this.restore(link))
        .then(succeed, fail);
    this.retry = setTimeout(attempt, ms * (0.5 + Math.random()));
  }

  private async restore(link: Link): Promise<void> {
    if (this.subscribedAfter !== undefined) {
      await link.call('event.subscribe', { after: this.subscribedAfter }).catch((error: EpicycleError) => {
        // To go on would hide the gap from a client that asked to miss nothing.
        if (error.reason !== 'disconnected') this.finish(error);
        throw error;
      });
    }
    for (const [key, watch] of [...this.watches]) {
      try {
        watch.id = (await link.call('watch', watch.params)).id;
      } catch (error) {
        if ((error as EpicycleError).reason === 'disconnected' || link.isClosed) throw error;
        this.watches.delete(key);
        this.emit('watch_ended', { watch: watch.id });
      }
    }
  }

  private finish(why: EpicycleError): void {
    if (this.state === 'closed') return;
    this.state = 'closed';
    clearTimeout(this.retry);
    this.link?.close(why);
    this.emit('closed', why);
  }

  private hear(method: string, params: unknown): void {
    if (method.startsWith('replica.')) this.replica.takeNotice(method, params);
    else if (method.startsWith('excerpt')) this.predictor?.takeNotice(method, params);
    else if (method === 'binary_snapshot') this.takePacket((params as { data: string }).data);
    else if (method === 'moved') this.cross(params as { server: string; token: string });
    else if (method === 'kicked')
      this.finish(new EpicycleError('kicked', (params as { reason?: string }).reason ?? ''));
    else if (method === 'watch_ended') this.forgetWatch((params as { watch: string }).watch);
    else if (method === 'event' && this.subscribedAfter !== undefined)
      this.subscribedAfter = (params as WorldEvent).seq;
    if (method === 'event' && this.replica?.taken) this.replica.shots.take(params as WorldEvent, this.seenAt());
    if (FORWARDED.has(method)) this.emit(method as keyof ClientEvents, params as never);
  }

  private forgetWatch(id: string): void {
    for (const [key, watch] of this.watches) if (watch.id === id) this.watches.delete(key);
  }

  private takePacket(data: string): void {
    let packet: Packet;
    try {
      packet = readPacket(fromBase64(data));
      if (!this.replica.takePacket(packet)) return;
    } catch (error) {
      // The replica can no longer be trusted, and a new connection starts a new one.
      return this.link?.close(new EpicycleError('bad_message', `a packet cannot be read: ${String(error)}`));
    }
    this.clock.observe(performance.now(), packet.tick, packet.warp);
    this.clock.roundTripMs = packet.roundTripMs;
    this.packetAt = performance.now();
    this.picture?.notePacket(this.packetAt);
    this.report([]);
    this.emit('packet', { tick: packet.tick });
  }

  /** The stream loses nothing, so each input goes once. */
  private report(inputs: Input[]): void {
    const lastInput = (this.lastInput + inputs.length) & 0xffff;
    const bytes = writeReport({ newest: this.replica.newest, taken: this.replica.taken, lastInput, inputs });
    this.lastInput = lastInput;
    this.link?.notify('report', { data: toBase64(bytes) });
    if (inputs.length === 0) return;
    const now = performance.now();
    this.predictor?.setClock(now, this.clock.inputTick(now), this.clock.warp);
    this.predictor?.takeReport(bytes);
  }
}

function keyOf({ entity, frame }: Watch): string {
  return JSON.stringify([entity, frame]);
}
