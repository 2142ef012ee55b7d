// What the person at this page is looking at and commanding, which every other part reads.
import { EpicycleError } from 'epicycle-client';
import type { BodyDefinition, Client, EntityState, MethodName, Moment, Params, Result } from 'epicycle-client';
import { Departed } from './departed.js';
import { namesFor } from './names.js';
import type { Names } from './narration.js';
import { keepRoster } from './roster.js';
import { StandIn } from './stand-in.js';
import { helmOf, hullAround, isHull } from './whereabouts.js';
import { explain } from './wording.js';
import type { Refusal } from './wording.js';

const SNAPSHOT_RATE = 30;
/** Two snapshots and a little. */
const DELAY_MS = 80;
/** No event tells a player that the world's rules have been patched. */
const RIGHTS_PERIOD_MS = 5000;

export class Session {
  view: 'person' | 'map' = 'map';
  /** The entity that this account plays, if it has one. */
  own?: string;
  /** Whose eyes the first-person view has: one's own, or those of someone followed. */
  eyes?: string;
  /** The entity that the map's panels are about, and the entity or body's frame that its camera circles. */
  selected?: string;
  focus?: string;
  onNotice: (text: string) => void = () => undefined;
  readonly departed: Departed;
  readonly names: Names;
  readonly standIn: StandIn;
  /** Those that the server says this connection may call. */
  private methods = new Set<string>();

  private constructor(
    readonly client: Client,
    private readonly definition: Result<'world.definition'>,
    private readonly canPredict: boolean,
  ) {
    this.departed = new Departed(client);
    this.standIn = new StandIn(client);
    this.names = namesFor(client, (id) => this.departed.recall(id)?.facts);
  }

  static async start(client: Client, canPredict: boolean): Promise<Session> {
    const session = new Session(client, await client.call('world.definition', {}), canPredict);
    await session.askRights();
    setInterval(() => void session.askRights(), RIGHTS_PERIOD_MS);
    keepRoster(client);
    session.own = client.welcome.entity;
    // Only players are given an entity unasked. A world may have none to give, and then the map is all there is.
    if (session.mayPlay) session.own ??= await session.spawn().catch(() => undefined);
    await session.lookFrom(session.own);
    client.on('reconnected', ({ entity }) => {
      if (entity !== session.own && session.mayPlay) void session.attempt(session.lookFrom((session.own = entity)));
    });
    client.on('watch_ended', () => void session.attempt(session.lookFrom(undefined)));
    // An input may be on its way when its entity goes, which is no mistake of the player's.
    client.on(
      'input_failed',
      (refusal) => refusal.reason !== 'unknown_entity' && session.onNotice(session.explain(refusal)),
    );
    return session;
  }

  get isReplay(): boolean {
    return this.client.welcome.replay !== undefined;
  }

  get isAdmin(): boolean {
    return this.client.welcome.role === 'admin';
  }

  get mayPlay(): boolean {
    return !this.isReplay && this.client.welcome.role !== 'spectator';
  }

  /** Whether the world refuses this account an impulse. */
  get needsFiniteBurns(): boolean {
    return !this.isAdmin && this.definition.players?.finite_burns === true;
  }

  /** Whether the keys move anything. */
  get isPlaying(): boolean {
    return this.mayPlay && this.view === 'person' && this.own !== undefined && this.eyes === this.own;
  }

  /** Whether to offer a control at all. The server may still refuse it for some entity. */
  may(method: MethodName): boolean {
    return this.methods.has(method);
  }

  /** A refusal or a warning of the server's, as a sentence for the player. */
  explain(refusal: Refusal): string {
    return explain(refusal, (id) => this.names.entity(id));
  }

  moment(): Moment {
    this.standIn.keep();
    return this.client.moment(DELAY_MS);
  }

  /** The entity that the readouts describe. */
  subject(moment: Moment): EntityState | undefined {
    return moment.entity((this.view === 'map' ? this.selected : this.eyes) ?? '');
  }

  /** The subject if it can fly, or else the hull that it is aboard. */
  craft(moment: Moment): EntityState | undefined {
    const subject = this.subject(moment);
    return subject && (isHull(subject) ? subject : (hullAround(moment, subject) ?? subject));
  }

  mayCommand(moment: Moment, entity: EntityState): boolean {
    const own = moment.entity(this.own ?? '');
    const isPilot = own !== undefined && helmOf(moment, own) === entity;
    return this.mayPlay && (this.isAdmin || isPilot || entity.facts.owner === this.client.welcome.account);
  }

  /** Undefined for a generated body, which no world file describes. */
  bodyDefinition(frame: string): BodyDefinition | undefined {
    const [, system, path] = /\/s:([^/]+)\/b:([\d.]+)(?:@.*)?$/.exec(frame) ?? [];
    let parent: { bodies?: BodyDefinition[] } | undefined = this.definition.systems?.find(({ id }) => id === system);
    for (const index of path?.split('.') ?? []) parent = parent?.bodies?.[Number(index)];
    return parent as BodyDefinition | undefined;
  }

  /** Watches from an entity and takes its eyes or, given none, watches the first system on the map. */
  async lookFrom(entity: string | undefined): Promise<void> {
    const from = entity === undefined ? { frame: `s:${this.definition.systems?.[0]?.id ?? 'SOL'}` } : { entity };
    const predict = this.canPredict && this.mayPlay && entity !== undefined && entity === this.own;
    await this.client.watch({ ...from, predict, map: true, rate: SNAPSHOT_RATE });
    this.eyes = entity;
    this.selected = entity ?? this.selected;
    this.view = entity === undefined ? 'map' : 'person';
  }

  async respawn(): Promise<void> {
    this.own = await this.spawn();
    await this.lookFrom(this.own);
  }

  /** A call that the person asked for, so that they are shown why it failed. */
  ask<Name extends MethodName>(method: Name, params: Params<Name>): Promise<Result<Name> | undefined> {
    return this.attempt(this.client.call(method, params));
  }

  /** A call that the viewer makes by itself and will make again, so that a refusal needs no telling. */
  poll<Name extends MethodName>(method: Name, params: Params<Name>): Promise<Result<Name> | undefined> {
    return this.client.call(method, params).catch(() => undefined);
  }

  async attempt<Value>(work: Promise<Value>): Promise<Value | undefined> {
    try {
      return await work;
    } catch (error) {
      if (!(error instanceof EpicycleError)) throw error;
      this.onNotice(this.explain(error));
      return undefined;
    }
  }

  private async askRights(): Promise<void> {
    const { methods } = (await this.poll('method.list', {})) ?? {};
    if (methods) this.methods = new Set(methods);
  }

  private async spawn(): Promise<string> {
    return (await this.client.call('player.spawn', { account: this.client.welcome.account })).id;
  }
}
