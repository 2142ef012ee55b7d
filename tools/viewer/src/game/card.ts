// The card by which a world's script tells a player of its game. A script may send anything, so each key is checked.

export interface Goal {
  text: string;
  done: boolean;
  current: boolean;
}

/** An action of the script's, which the player may call. */
export interface Offer {
  name: string;
  label: string;
  /** A capital letter or a digit, or empty. */
  key: string;
  suggested: boolean;
  /** It takes a second press. */
  confirm: boolean;
}

export interface Card {
  /** The player's own, if they have one. */
  entity?: string;
  score?: number;
  best?: number;
  goals: Goal[];
  hint: string;
  news: string;
  isNewsBad: boolean;
  /** The hint takes the coach's place. */
  guides: boolean;
  actions: Offer[];
}

const MAX_ITEMS = 12;
const MAX_TEXT = 300;

type Members = Partial<Record<string, unknown>>;

export const membersOf = (value: unknown): Members => (typeof value === 'object' && value !== null ? value : {});
export const textOf = (value: unknown): string => (typeof value === 'string' ? value.slice(0, MAX_TEXT) : '');
const numberOf = (value: unknown) => (typeof value === 'number' ? value : undefined);
const itemsOf = (value: unknown): Members[] => (Array.isArray(value) ? value.slice(0, MAX_ITEMS).map(membersOf) : []);

function offerOf({ name, label, key, suggested, confirm }: Members): Offer {
  return {
    name: textOf(name),
    label: textOf(label) || textOf(name),
    key: /^[A-Z\d]$/.test(textOf(key)) ? textOf(key) : '',
    suggested: suggested === true,
    confirm: confirm === true,
  };
}

export function readCard(value: unknown): Card {
  const { entity, score, best, goals, hint, news, guides, actions } = membersOf(value);
  return {
    entity: textOf(entity) || undefined,
    score: numberOf(score),
    best: numberOf(best),
    goals: itemsOf(goals).map(({ text, done, current }) => ({
      text: textOf(text),
      done: done === true,
      current: current === true,
    })),
    hint: textOf(hint),
    news: textOf(membersOf(news).text),
    isNewsBad: membersOf(news).is_bad === true,
    guides: guides === true,
    actions: itemsOf(actions)
      .map(offerOf)
      .filter(({ name }) => name !== ''),
  };
}

/** From 0 to 1, for an entity whose `data` has `health` and `max_health`. */
export function healthOf(data: unknown): number | undefined {
  const [health, most] = [numberOf(membersOf(data).health), numberOf(membersOf(data).max_health)];
  return health !== undefined && most ? Math.min(Math.max(health / most, 0), 1) : undefined;
}

export const isHostile = (data: unknown): boolean => membersOf(data).hostile === true;
