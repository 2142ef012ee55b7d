// The client's copy of what is in view, kept up by notices and packets.
import { lead } from './bytes.js';
import { normalize } from './math.js';
import { poseFrom, resolveEntry } from './packet.js';
import type { Entry, Packet, Slot } from './packet.js';
import { updatedParts } from './parts.js';
import type { PartsNotice } from './parts.js';
import type { Place } from './pose.js';
import { MOTIONS } from './records.js';
import type { ClassRecord, EntityFacts, FrameRecord, Motion } from './records.js';
import { Shots } from './shots.js';

/** Half a second at the highest rate of snapshots that is of any use: more than a view ever lags. */
const KEPT_SAMPLES = 32;

/** A frame's record, which holds at `tick`. */
export type ReplicaFrame = FrameRecord & { index: number; tick: number };

export interface Sample extends Place {
  tick: number;
  /** The tick of the snapshot before this one, when the sample before still held. */
  since: number;
  motion: Motion;
}

export interface ReplicaEntity {
  facts: EntityFacts & { handle: number };
  /** Oldest first, and empty until a packet has placed it. */
  samples: Sample[];
  slots: (Slot | undefined)[];
}

export class Replica {
  readonly frames = new Map<string, ReplicaFrame>();
  readonly classes = new Map<string, ClassRecord>();
  readonly entities = new Map<string, ReplicaEntity>();
  readonly shots = new Shots();
  /** The number of the last packet taken, and a bit for it and each of the 31 before. */
  newest = 0;
  taken = 0;

  private readonly frameIds = new Map<number, string>();
  private readonly handles = new Map<number, ReplicaEntity>();
  private notices = 0;
  private tick = -Infinity;
  private since = -Infinity;

  constructor(readonly tickHz: number) {}

  /** Takes any notification whose name starts with `replica.`. */
  takeNotice(method: string, params: unknown): void {
    this.notices++;
    if (method === 'replica.frame') this.addFrame(params as ReplicaFrame);
    else if (method === 'replica.class') this.classes.set((params as ClassRecord).name, params as ClassRecord);
    else if (method === 'replica.entity') this.addEntity(params as ReplicaEntity['facts']);
    else if (method === 'replica.parts') this.moveParts(params as PartsNotice);
    else if (method === 'replica.left') this.removeEntity((params as { id: string }).id);
    else if (method === 'replica.reset') this.reset();
  }

  /** False if the packet had to be dropped, being stale or ahead of its notices. */
  takePacket(packet: Packet): boolean {
    const ahead = lead(packet.number, this.newest);
    if ((this.taken !== 0 && ahead <= 0) || packet.notices > this.notices) return false;
    if (packet.tick !== this.tick) [this.since, this.tick] = [this.tick, packet.tick];
    for (const entry of packet.entries) this.takeEntry(entry);
    this.taken = ((ahead > 0 && ahead < 32 ? this.taken << ahead : 0) | 1) >>> 0;
    this.newest = packet.number;
    return true;
  }

  private takeEntry(entry: Entry): void {
    const entity = this.handles.get(entry.handle);
    if (!entity) return;
    const slot = resolveEntry(entry, entity.slots, this.tick, this.tickHz);
    const frame = this.frameIds.get(slot.frame);
    if (frame === undefined) throw new RangeError(`frame ${slot.frame} was never announced`);
    entity.slots[entry.slot] = slot;
    const raw = poseFrom(slot.numbers);
    const pose = entry.exact ? raw : { ...raw, orientation: normalize(raw.orientation) };
    // In a pause an entity can change again within one tick.
    entity.samples = entity.samples.filter(({ tick }) => tick < this.tick).slice(1 - KEPT_SAMPLES);
    entity.samples.push({ tick: this.tick, since: this.since, frame, pose, motion: MOTIONS[slot.motion] ?? 'moving' });
  }

  private addFrame(frame: ReplicaFrame): void {
    this.frames.set(frame.id, frame);
    this.frameIds.set(frame.index, frame.id);
  }

  private addEntity(facts: ReplicaEntity['facts']): void {
    const known = this.handles.get(facts.handle);
    if (known?.facts.id === facts.id && known.facts.parts) facts = { ...facts, parts: known.facts.parts };
    const entity = known?.facts.id === facts.id ? Object.assign(known, { facts }) : { facts, samples: [], slots: [] };
    this.removeEntity(facts.id);
    this.entities.set(facts.id, entity);
    this.handles.set(facts.handle, entity);
  }

  private moveParts(notice: PartsNotice): void {
    const hull = this.entities.get(notice.id);
    const parts = hull && this.classes.get(hull.facts.class)?.interior?.parts;
    if (hull && parts) hull.facts = { ...hull.facts, parts: updatedParts(parts, hull.facts.parts ?? [], notice) };
  }

  private removeEntity(id: string): void {
    const entity = this.entities.get(id);
    if (entity) this.handles.delete(entity.facts.handle);
    this.entities.delete(id);
  }

  private reset(): void {
    for (const table of [this.frames, this.frameIds, this.classes, this.entities, this.handles]) table.clear();
    this.shots.clear();
    this.tick = this.since = -Infinity;
  }
}
