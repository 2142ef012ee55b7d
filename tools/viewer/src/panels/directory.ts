// The list of entities and bodies, with its search.
import type { Moment } from 'epicycle-client';
import type { Session } from '../session.js';
import { bodiesOf, entityName, frameName, isHull } from '../whereabouts.js';
import { button, byId, element, redraw } from './dom.js';

const MAX_ROWS = 100;

export function showDirectory(session: Session, moment: Moment, pick: (id: string) => void): void {
  const entities = moment
    .entities()
    .sort((a, b) => Number(isHull(b)) - Number(isHull(a)) || Number(a.facts.id) - Number(b.facts.id));
  const rows = [
    ...entities.map(({ facts, frame }) => ({
      id: facts.id,
      name: entityName(facts),
      note: `${facts.class} · ${frameName(moment.replica, frame)}`,
    })),
    ...bodiesOf(moment).map(({ id, name, kind, parent }) => ({
      id,
      name: name ?? id,
      note: kind === 'system' ? 'star' : `orbits ${frameName(moment.replica, parent ?? '')}`,
    })),
  ];
  const search = byId<HTMLInputElement>('search').value.trim().toLowerCase();
  const found = rows.filter(({ id, name, note }) => id === search || `${name} ${note}`.toLowerCase().includes(search));
  found.sort((a, b) => Number(b.name.toLowerCase() === search) - Number(a.name.toLowerCase() === search));
  const shown = found.slice(0, MAX_ROWS);
  const remark =
    found.length === 0
      ? 'Nothing matches.'
      : found.length > MAX_ROWS
        ? `${found.length - MAX_ROWS} more: narrow the search.`
        : '';
  redraw(byId('rows'), [shown, remark, session.selected], () => [
    ...shown.map(({ id, name, note }) => {
      const row = button('', () => pick(id), 'row');
      row.append(element('b', '', name), element('small', '', note));
      row.setAttribute('aria-pressed', String(id === session.selected));
      return row;
    }),
    ...(remark ? [element('p', 'remark', remark)] : []),
  ]);
}
