// Puts a member's SERVICE clause, or one of its terms, where the query can take it.

import { is, variablesOf } from './lexer.js';
import { expanded, inQuery, localName, serviceHead, variableFor } from './names.js';
import { outline, takesTriples } from './outline.js';

/** @import { Editor } from './editor.js' */
/** @import { Member, Prefixes } from './types.js' */

/**
 * A clause goes after the caret's line if that is between two patterns, and else at the end of the WHERE clause.
 * It brings as much of a query as is missing.
 * @param {Editor} editor
 * @param {string} clause what follows the word SERVICE
 * @returns {[offset: number, text: string]}
 */
function placement(editor, clause) {
  const { words, places, at } = outline(editor.tokens);
  const caret = editor.field.selectionEnd;
  if (is(at(caret).previous, 'SERVICE', 'SILENT')) return [caret, /\s/.test(editor.text.charAt(caret - 1)) ? clause : ` ${clause}`];
  const whole = `SERVICE ${clause}`;
  const lineEnd = `${editor.text}\n`.indexOf('\n', caret);
  const { within, role, service, depth, next } = at(lineEnd);
  if (within === 'group' && !service && (role === 'subject' || role === 'end') && !is(next, 'UNION', ';', ',')) {
    const { before, indentation } = editor.lineAt(lineEnd);
    return [lineEnd, before === indentation ? whole : `\n${'  '.repeat(depth)}${whole}`];
  }
  const closing = words.find((word, i) => is(word, '}') && places[i]?.depth === 1 && places[i].within === 'group');
  if (closing) {
    const { before, start } = editor.lineAt(closing.start);
    return before.trim() ? [closing.start, `\n  ${whole}\n`] : [start, `  ${whole}\n`];
  }
  const [end, newLine] = [editor.text.length, /[^\n]$/.test(editor.text) ? '\n' : ''];
  if (at(end).depth > 0) return [end, `${newLine}  ${whole}`];
  const hasForm = words.some((word) => is(word, 'SELECT', 'ASK', 'CONSTRUCT', 'DESCRIBE'));
  if (!hasForm) return [end, `${newLine}SELECT * WHERE {\n  ${whole}\n}\nLIMIT 100\n`];
  const modifier = words.find((word) => is(word, 'GROUP', 'ORDER', 'LIMIT', 'OFFSET'));
  const group = `${words.some((word) => is(word, 'WHERE')) ? '' : 'WHERE '}{\n  ${whole}\n}\n`;
  return modifier ? [modifier.start, group] : [end, newLine + group];
}

/**
 * Adds a SERVICE clause, and selects its pattern.
 * @param {Editor} editor
 * @param {Member} member
 * @param {Prefixes} prefixes
 */
export function insertClause(editor, member, prefixes, pattern = '?s ?p ?o') {
  const head = serviceHead(member, member.iris[0], prefixes, variablesOf(editor.tokens));
  const [offset, text] = placement(editor, `${head} { ${pattern} }`);
  editor.replace(offset, offset, text);
  const start = offset + text.lastIndexOf(pattern);
  editor.select(start, start + pattern.length);
}

/**
 * Writes a class or predicate into the member's clause if the caret is in one, and else into a new clause.
 * @param {Editor} editor
 * @param {Member} member
 * @param {Prefixes} prefixes
 * @param {'class' | 'predicate'} kind
 * @param {string} iri
 */
export function insertTerm(editor, member, prefixes, kind, iri) {
  const name = inQuery(iri, prefixes);
  const rest = kind === 'class' ? `a ${name}` : `${name} ${variableFor(localName(iri))}`;
  const { selectionStart, selectionEnd } = editor.field;
  // The pattern of a new clause is there to be replaced.
  const start = editor.text.slice(selectionStart, selectionEnd) === '?s ?p ?o' ? selectionStart : selectionEnd;
  const place = outline(editor.tokens).at(start);
  const inWord = place.next !== undefined && place.next.start < start;
  const isOwn = place.service !== undefined && member.iris.includes(expanded(place.service.text, prefixes));
  if (!isOwn || !takesTriples(place) || inWord) {
    insertClause(editor, member, prefixes, `?s ${rest}`);
    return;
  }
  const text = { subject: `?s ${rest}`, predicate: rest, object: name, end: `; ${rest}`, clause: '' }[place.role];
  editor.replace(start, selectionEnd, /\s/.test(editor.text.charAt(start - 1)) ? text : ` ${text}`);
}
