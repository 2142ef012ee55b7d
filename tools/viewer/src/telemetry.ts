// What snapshots leave out about the craft in hand, kept fresh by asking.
import { length, ZERO } from 'epicycle-client';
import type { Burn, Controls, EntityRecord, EntityState, Maneuver, Moment, Segment, Vec3 } from 'epicycle-client';
import { airCeiling, Readings } from './readings.js';
import type { Session } from './session.js';
import { nearbyShip } from './target.js';
import { centreOf, hullAround, isHull, outermost } from './whereabouts.js';
import { autopilotStep } from './wording.js';

const PERIOD_MS = 500;
/** A path is costly to the server, and changes only when something happens. */
const PATH_PERIOD_MS = 2000;
/** Metres of relief to allow a generated body, which no world file describes. */
const UNKNOWN_RELIEF = 20e3;

/** Burns that are not queued yet. It is asked afresh each time, since a wait counts from now. */
export type Proposal = () => Pick<Burn, 'trigger' | 'delta_v'>[];

const fixedFrameOf = (body: string) => `bf:${body.slice('b:'.length)}`;

export class Telemetry {
  record?: EntityRecord;
  maneuvers: Maneuver[] = [];
  path: Segment[] = [];
  /** The whole path as it would be with the proposal's burns. */
  proposedPath: Segment[] = [];
  /** The id of the ship to steer by. */
  target?: string;

  /** The ground's distance from its body's centre, under the craft. */
  private ground?: { body: string; radius: number };
  private readonly spins = new Map<string, Vec3>();
  private proposal?: Proposal;
  /** Controls that were set here, and that the record may not show yet. */
  private unconfirmed?: Controls;
  /** The hull that the subject was last aboard. */
  private home?: string;
  private craft?: string;
  private due = 0;
  private pathDue = 0;
  private isAsking = false;

  constructor(private readonly session: Session) {
    session.client.on('event', ({ entity, shot }) => entity === this.craft && !shot && this.refresh());
    session.client.on('replay.jumped', () => this.refresh());
  }

  get controls(): Controls {
    return { ...this.record?.controls, ...this.unconfirmed };
  }

  refresh(): void {
    this.due = this.pathDue = 0;
  }

  /** Shows `controls` as set from now until `setting` them is over, so that a quick second key builds on the first. */
  async expect(controls: Controls, setting: Promise<unknown>): Promise<void> {
    const expected = (this.unconfirmed = { ...this.unconfirmed, ...controls });
    await setting;
    if (this.craft && this.unconfirmed === expected) await this.askRecord(this.craft);
    if (this.unconfirmed === expected) this.unconfirmed = undefined;
  }

  /** Another proposal replaces the drawing at once. A change within the same one does at the next asking. */
  propose(proposal: Proposal | undefined): void {
    if (proposal !== this.proposal) [this.proposal, this.proposedPath, this.pathDue] = [proposal, [], 0];
  }

  revise(): void {
    this.pathDue = 0;
  }

  update(moment: Moment, now: number): void {
    const craft = this.session.craft(moment);
    if (craft?.facts.id !== this.craft) {
      [this.craft, this.record, this.unconfirmed] = [craft?.facts.id, undefined, undefined];
      [this.maneuvers, this.path, this.proposedPath] = [[], [], []];
      this.refresh();
    }
    this.target = craft && this.chooseTarget(moment, craft);
    if (!craft || this.isAsking || now < this.due) return;
    this.due = now + PERIOD_MS;
    this.isAsking = true;
    const questions = [this.askRecord(craft.facts.id), this.askGround(moment, outermost(moment, craft))];
    if (this.session.view === 'map' && now >= this.pathDue) {
      this.pathDue = now + (craft.motion === 'flying' ? PERIOD_MS : PATH_PERIOD_MS);
      questions.push(this.askPath(craft));
    } else if (this.record?.autopilot && now >= this.pathDue) {
      this.pathDue = now + PATH_PERIOD_MS;
      questions.push(this.askQueue(craft.facts.id));
    }
    void Promise.all(questions).finally(() => (this.isAsking = false));
  }

  /** What the autopilot is doing, in words, if it is on. */
  autopilotStep(moment: Moment): string | undefined {
    const [autopilot, next] = [this.record?.autopilot, this.maneuvers[0]];
    const due = next?.remaining === null ? next.due : null;
    return autopilot && autopilotStep(autopilot.stage, due === null ? undefined : due - moment.time);
  }

  /** Over the ground where there is some, and otherwise over the radius. */
  altitude(moment: Moment, entity: EntityState): number | undefined {
    const body = centreOf(moment, entity.frame);
    const pose = body && moment.reframe(entity, body.id);
    if (!pose || body.radius === undefined) return undefined;
    return length(pose.position) - (this.ground?.body === body.id ? this.ground.radius : body.radius);
  }

  /** Undefined between the stars, and until the body's spin is known. */
  readings(moment: Moment, entity: EntityState): Readings | undefined {
    const { id = '', kind, gm, radius } = centreOf(moment, entity.frame) ?? {};
    const [pose, spin] = [moment.reframe(entity, id), kind === 'body' ? this.spins.get(id) : ZERO];
    if (!pose || !spin || !gm || radius === undefined) return undefined;
    const definition = this.session.bodyDefinition(id);
    const relief = definition ? (definition.relief ?? 0) : UNKNOWN_RELIEF;
    return new Readings(pose, { gm, radius, spin, air: airCeiling(definition), relief });
  }

  private chooseTarget(moment: Moment, craft: EntityState): string | undefined {
    const subject = this.session.subject(moment);
    if (this.session.view !== 'person' || !subject) return undefined;
    const hull = hullAround(moment, subject);
    if (hull && isHull(hull)) this.home = hull.facts.id;
    const given = moment.entity(this.record?.autopilot?.target ?? this.record?.controls?.target ?? '');
    return (given ?? nearbyShip(moment, craft, moment.entity(this.home ?? '')))?.facts.id;
  }

  private async askRecord(entity: string): Promise<void> {
    const record = await this.session.poll('entity.get', { entity });
    if (entity === this.craft) this.record = record ?? this.record;
  }

  private async askQueue(entity: string): Promise<void> {
    const queue = await this.session.poll('maneuver.list', { entity });
    if (queue && entity === this.craft) this.maneuvers = queue.maneuvers;
  }

  private async askPath({ facts: { id: entity }, motion }: EntityState): Promise<void> {
    const { session, proposal } = this;
    const isAloft = motion === 'coasting' || motion === 'flying';
    const [queue, path, proposed] = await Promise.all([
      session.poll('maneuver.list', { entity }),
      isAloft ? session.poll('path.get', { entity }) : { segments: [] },
      isAloft && proposal ? session.poll('path.get', { entity, maneuvers: proposal() }) : undefined,
    ]);
    if (entity !== this.craft) return;
    // What could not be asked just now stays as it was.
    [this.maneuvers, this.path] = [queue?.maneuvers ?? this.maneuvers, path?.segments ?? this.path];
    if (proposal === this.proposal) this.proposedPath = proposed?.segments ?? [];
  }

  private async askGround(moment: Moment, entity: EntityState): Promise<void> {
    const body = centreOf(moment, entity.frame);
    if (body?.kind === 'body' && !this.spins.has(body.id)) {
      const spin = (await this.session.poll('frame.get', { frame: fixedFrameOf(body.id) }))?.angular_velocity;
      if (spin) this.spins.set(body.id, spin);
    }
    if (body?.kind !== 'body' || entity.motion === 'coasting') return void (this.ground = undefined);
    const fixed = await this.session.poll('entity.get', { entity: entity.facts.id, frame: fixedFrameOf(body.id) });
    if (!fixed) return;
    const [x, y, z] = fixed.position;
    const [latitude_deg, longitude_deg] = [Math.atan2(y, Math.hypot(x, z)), Math.atan2(-z, x)].map(
      (a) => (a * 180) / Math.PI,
    );
    const ground = await this.session.poll('terrain.get', { body: body.id, latitude_deg, longitude_deg });
    if (ground) this.ground = { body: body.id, radius: length(ground.position) };
  }
}
