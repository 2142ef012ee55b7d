// Keeps a model in the scene for each entity that is near enough to see.
import { length, ORIGIN, toMatrix, toParent, ZERO } from 'epicycle-client';
import type { EntityState, Moment, Place, Pose, Vec3 } from 'epicycle-client';
import { Mesh, Scene, Vector3 } from 'three';
import type { Session } from '../session.js';
import { throttleOf } from '../throttle.js';
import { hullAround, isHull, nearest } from '../whereabouts.js';
import type { Materials } from './artwork.js';
import { drawExhaust } from './exhaust.js';
import { Workshop } from './models.js';
import type { Model } from './models.js';
import { partsMaterial, posesOf } from './parts.js';
import { MAX_CASTERS, shared } from './shading.js';
import type { Sprites } from './sprites.js';

/** In its own sizes: farther than this, an entity is about a pixel. */
const VISIBLE_WITHIN = 800;
/** The same, for shadows of its own shape. */
const SHADED_WITHIN = 30;
const MAX_MODELS = 400;

interface Sighting {
  entity: EntityState;
  seen: Pose;
  range: number;
}

export class Fleet {
  readonly root = new Scene();
  /** The one that fills most of the view, of those that are out of doors. */
  largest?: { seen: Pose; size: Vec3 };
  private readonly workshop = new Workshop();
  private readonly materials = { outside: partsMaterial(false), aboard: partsMaterial(true) };
  private models = new Map<string, Model>();

  constructor(
    private readonly session: Session,
    private readonly sprites: Sprites,
  ) {}

  update(moment: Moment, camera: Place): void {
    const kept = new Map<string, Model>();
    this.root.clear();
    shared.casterCount.value = 0;
    const all = sightings(moment, camera);
    this.largest = largestOf(all);
    for (const { entity, seen, range } of all) {
      if (!entity.class) continue;
      const { id } = entity.facts;
      const old = this.models.get(id);
      const isCurrent = old && (old.isLoaded ?? false) === this.workshop.isLoaded(entity.class);
      const model = isCurrent ? old : this.workshop.build(entity.class, entity.facts);
      kept.set(id, model);
      if (!entity.frame.startsWith('i:')) castShadows(model, seen);
      // The camera is in the head of its own character, and may be in that of another who stands too close.
      if (entity.facts.character && range < 0.55 * entity.class.size[1]) continue;
      const isAboard = entity.motion !== 'docked' && hullAround(moment, entity)?.class?.interior !== undefined;
      model.root.traverse((part) => {
        const materials = (part.userData.materials as Materials | undefined) ?? this.materials;
        if (part instanceof Mesh) part.material = materials[isAboard ? 'aboard' : 'outside'];
      });
      model.root.matrixAutoUpdate = false;
      model.root.matrix.fromArray(toMatrix(seen));
      model.animate?.(entity, moment);
      if (model.nozzles && entity.motion === 'flying') {
        const throttle = throttleOf(moment, entity, this.session.bodyDefinition(entity.frame));
        drawExhaust(this.sprites, model.nozzles, seen, throttle, moment.time);
      }
      this.root.add(model.root);
    }
    this.models = kept;
  }
}

/** Nearest first. */
function sightings(moment: Moment, camera: Place): Sighting[] {
  const all = moment.entities().flatMap((entity) => {
    const seen = moment.fromCamera(camera, entity);
    const range = seen ? length(seen.position) : Infinity;
    return seen && entity.class && range < VISIBLE_WITHIN * length(entity.class.size) ? [{ entity, seen, range }] : [];
  });
  return all.sort((a, b) => a.range - b.range).slice(0, MAX_MODELS);
}

/** A character is passed over, or the player's own would always be the one. */
function largestOf(all: Sighting[]): Fleet['largest'] {
  const outdoors = all.filter(({ entity }) => isHull(entity) && !entity.frame.startsWith('i:'));
  const best = nearest(outdoors, ({ entity, range }) => range / length(entity.class?.size ?? ZERO), SHADED_WITHIN);
  return best?.entity.class && { seen: best.seen, size: best.entity.class.size };
}

function castShadows({ shadows }: Model, seen: Pose): void {
  for (const box of shadows) {
    if (shared.casterCount.value === MAX_CASTERS) return;
    const matrix = toMatrix(toParent(seen, posesOf(box)[0] ?? ORIGIN));
    shared.casters.value[shared.casterCount.value++]
      ?.fromArray(matrix)
      .scale(new Vector3(...box.size))
      .invert();
  }
}
