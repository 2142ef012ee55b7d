// The list of entities and bodies, with its search.
import type { EntityFacts, Moment } from 'epicycle-client';
import { number, words } from '../format.js';
import { isAway } from '../roster.js';
import { Search } from '../search.js';
import type { Session } from '../session.js';
import { bodiesOf, entityName, frameName } from '../whereabouts.js';
import { button, byId, element, redraw } from './dom.js';

const MAX_ROWS = 100;
/** Going through thousands of entities is too slow to do for every refresh of the panels. */
const PERIOD_MS = 500;

interface Row {
  id: string;
  name: string;
  note: string;
  /** Ships come first, then the rest, and then bodies. */
  rank: number;
}

function entityRow({ replica }: Moment, facts: EntityFacts, frame = ''): Row {
  const kind = replica.classes.get(facts.class)?.kind ?? 'hull';
  const where = replica.frames.has(frame) && frameName(replica, frame);
  const note = [words(facts.class), where, isAway(facts) && 'away'].filter(Boolean).join(' · ');
  return { id: facts.id, name: entityName(facts), note, rank: kind === 'hull' || kind === 'structure' ? 0 : 1 };
}

function rowsInView(moment: Moment): Row[] {
  const { replica } = moment;
  const entities = [...replica.entities.values()].map(({ facts, samples }) =>
    entityRow(moment, facts, samples.at(-1)?.frame),
  );
  const bodies = bodiesOf(moment).map(({ id, name, kind, parent }) => ({
    id,
    name: name ?? id,
    note: kind === 'system' ? 'star' : `orbits ${frameName(replica, parent ?? '')}`,
    rank: 2,
  }));
  return [...entities, ...bodies];
}

export class Directory {
  private readonly input = byId<HTMLInputElement>('search');
  private readonly search: Search;
  private due = 0;
  private selected?: string;

  constructor(
    private readonly session: Session,
    private readonly pick: (id: string) => void,
  ) {
    this.search = new Search(session, MAX_ROWS, () => (this.due = 0));
    this.input.addEventListener('input', () => this.show(session.moment(), (this.due = performance.now())));
  }

  show(moment: Moment, now: number): void {
    const { selected } = this.session;
    this.search.update(this.input.value.trim(), now);
    if (now < this.due && selected === this.selected) return;
    [this.due, this.selected] = [now + PERIOD_MS, selected];
    const found = this.matches(moment);
    const [shown, remark] = [found.slice(0, MAX_ROWS), this.remark(found.length)];
    redraw(byId('rows'), [shown, remark, selected], () => [
      ...shown.map(({ id, name, note }) => {
        const row = button('', () => this.pick(id), 'row');
        row.append(element('b', '', name), element('small', '', note));
        row.setAttribute('aria-pressed', String(id === selected));
        return row;
      }),
      ...(remark ? [element('p', 'remark', remark)] : []),
    ]);
  }

  /** What is in view and what the server has found, with an exact name or id first. */
  private matches(moment: Moment): Row[] {
    const text = this.search.text.toLowerCase();
    const inView = rowsInView(moment).filter(
      ({ id, name, note }) => id === text || `${name} ${note}`.toLowerCase().includes(text),
    );
    const listed = new Set(inView.map(({ id }) => id));
    const told = this.search.found.filter(({ id }) => !listed.has(id));
    const rows = [...inView, ...told.map((record) => entityRow(moment, record, record.frame))];
    const exact = new Set(rows.filter(({ id, name }) => id === text || name.toLowerCase() === text));
    // Bodies have no number, and keep their order.
    const byAge = (a: Row, b: Row) => Number(a.id) - Number(b.id) || 0;
    return [...exact, ...rows.filter((row) => !exact.has(row)).sort((a, b) => a.rank - b.rank || byAge(a, b))];
  }

  private remark(count: number): string {
    const { text, state } = this.search;
    if (state === 'cut short') return 'There are more: narrow the search.';
    if (count > MAX_ROWS) return `${number(count - MAX_ROWS)} more${text ? ': narrow the search' : ' in view'}.`;
    if (state === 'unanswered') return 'The server has not answered, so there may be more than is in view.';
    if (count > 0) return '';
    return state === 'complete' ? 'Nothing matches.' : 'Searching…';
  }
}
