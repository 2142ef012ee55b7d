// What snapshots leave out about the craft in hand, kept fresh by asking.
import { length } from 'epicycle-client';
import type { EntityRecord, EntityState, Maneuver, Moment, Pose, Segment } from 'epicycle-client';
import type { Session } from './session.js';
import { centreOf, outermost } from './whereabouts.js';

const PERIOD_MS = 500;
/** A path is costly to the server, and changes only when something happens. */
const PATH_PERIOD_MS = 2000;

export class Telemetry {
  record?: EntityRecord;
  maneuvers: Maneuver[] = [];
  path: Segment[] = [];
  /** The ground's distance from its body's centre, under the craft, and the craft in the frame that turns with it. */
  ground?: { body: string; radius: number; craft: Pose };

  private craft?: string;
  private due = 0;
  private pathDue = 0;
  private isAsking = false;

  constructor(private readonly session: Session) {
    session.client.on('event', ({ entity }) => entity === this.craft && this.refresh());
    session.client.on('replay.jumped', () => this.refresh());
  }

  refresh(): void {
    this.due = this.pathDue = 0;
  }

  update(moment: Moment, now: number): void {
    const craft = this.session.craft(moment);
    if (craft?.facts.id !== this.craft) {
      [this.craft, this.record, this.maneuvers, this.path] = [craft?.facts.id, undefined, [], []];
      this.refresh();
    }
    if (!craft || this.isAsking || now < this.due) return;
    this.due = now + PERIOD_MS;
    this.isAsking = true;
    const questions = [this.askRecord(craft.facts.id), this.askGround(moment, outermost(moment, craft))];
    if (this.session.view === 'map' && now >= this.pathDue) {
      this.pathDue = now + (craft.motion === 'flying' ? PERIOD_MS : PATH_PERIOD_MS);
      questions.push(this.askPath(craft));
    }
    void Promise.all(questions).finally(() => (this.isAsking = false));
  }

  /** Over the ground where there is some, and otherwise over the radius. */
  altitude(moment: Moment, entity: EntityState): number | undefined {
    const body = centreOf(moment, entity.frame);
    const pose = body && moment.reframe(entity, body.id);
    if (!pose || body.radius === undefined) return undefined;
    return length(pose.position) - (this.ground?.body === body.id ? this.ground.radius : body.radius);
  }

  private async askRecord(entity: string): Promise<void> {
    const record = await this.session.poll('entity.get', { entity });
    if (entity === this.craft) this.record = record;
  }

  private async askPath({ facts: { id: entity }, motion }: EntityState): Promise<void> {
    const isAloft = motion === 'coasting' || motion === 'flying';
    const [queue, path] = await Promise.all([
      this.session.poll('maneuver.list', { entity }),
      isAloft ? this.session.poll('path.get', { entity }) : undefined,
    ]);
    if (entity === this.craft) [this.maneuvers, this.path] = [queue?.maneuvers ?? [], path?.segments ?? []];
  }

  private async askGround(moment: Moment, entity: EntityState): Promise<void> {
    const body = centreOf(moment, entity.frame);
    if (body?.kind !== 'body' || entity.motion === 'coasting') return void (this.ground = undefined);
    const fixed = await this.session.poll('entity.get', { entity: entity.facts.id, frame: `bf:${body.id.slice(2)}` });
    if (!fixed) return;
    const [x, y, z] = fixed.position;
    const [latitude_deg, longitude_deg] = [Math.atan2(y, Math.hypot(x, z)), Math.atan2(-z, x)].map(
      (a) => (a * 180) / Math.PI,
    );
    const ground = await this.session.poll('terrain.get', { body: body.id, latitude_deg, longitude_deg });
    this.ground = ground && { body: body.id, radius: length(ground.position), craft: fixed };
  }
}
