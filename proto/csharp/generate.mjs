// Prints the C# for every method, record and event: epicycle reference json | node generate.mjs
//
// The server's table gives the methods, their params and the kinds of event. It does not describe results, so those come
// from the TypeScript types, which a test holds to the real server's answers.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

const ts = createRequire(new URL('../js/', import.meta.url))('typescript');
const table = JSON.parse(readFileSync(0, 'utf8'));

/** The client makes these calls itself. */
const OWN_METHODS = ['hello', 'report'];
/** Events of the TypeScript client that are not just a notification of the server's. */
const OWN_EVENTS = ['reconnected', 'disconnected', 'closed', 'event', 'packet', 'corrected', 'moved'];
const IDEMPOTENCY_KEY = {
  key: 'key',
  type: 'text',
  help: 'With it, the command is applied once however often it is sent.',
};

const pascal = (name) => name.replace(/(?:^|[._-])(.)/g, (_, letter) => letter.toUpperCase());
const escaped = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
const summary = (help) =>
  help ? [`/// <summary>${escaped(help.replace(/\s+/g, ' ')).replace(/`(.*?)`/g, '<c>$1</c>')}</summary>`] : [];
const block = (head, lines) => [head, '{', ...lines.map((line) => `    ${line}`), '}'];

/** The lines of the namespace Epicycle.Protocol, and the name that each thing has been given there. */
const declarations = [];
const names = new Map();

/** Declares a type the first time that it is met, under a name that is still free. `lines` may meet it again. */
function declare(identity, wanted, lines) {
  if (!names.has(identity)) {
    const taken = new Set(names.values());
    let name = wanted;
    for (let count = 2; taken.has(name); count++) name = wanted + count;
    names.set(identity, name);
    declarations.push(...lines(name), '');
  }
  return names.get(identity);
}

// Params. Each kind has its C# type, and how a value of that becomes a JsonValue.

const SCALARS = { bool: 'bool', integer: 'int', number: 'double', id: 'string', text: 'string', json: 'JsonValue' };
Object.assign(SCALARS, { vector: 'Vec3', triangle: 'Vec3', quaternion: 'Quat' });

function choiceKind({ key, choices }) {
  const type = declare(choices.join(), `${pascal(key)}Choice`, (name) =>
    block(
      `public enum ${name}`,
      choices.map((choice) => `${pascal(choice)},`),
    ),
  );
  const texts = choices.map((choice) => `"${choice}"`).join(', ');
  return { type, write: (value) => `(JsonValue)new[] { ${texts} }[(int)${value}]` };
}

function objectKind(object) {
  if (object.shorthand && object.fields.length === 1) return paramKind(object.fields[0]);
  const type = declare(object, `${pascal(object.name)}Spec`, (name) => paramsClass(name, object.fields));
  return { type, write: (value) => `${value}.ToJson()` };
}

function paramKind(field) {
  if (field.type === 'choice') return choiceKind(field);
  if (field.type === 'object') return objectKind(table.objects[field.object]);
  if (field.type !== 'list') return { type: SCALARS[field.type], write: (value) => `(JsonValue)${value}` };
  const item = objectKind(table.objects[field.object]);
  return {
    type: `IEnumerable<${item.type}>`,
    write: (value) => `JsonValue.List(${value}.Select(item => ${item.write('item')}))`,
  };
}

function paramsClass(name, fields, more = []) {
  const properties = fields.flatMap((field) => [
    ...summary(`${field.required ? 'Required. ' : ''}${field.help}`),
    `public ${paramKind(field).type}? ${pascal(field.key)} { get; set; }`,
  ]);
  const writes = fields.map(
    (field, index) =>
      `if (this.${pascal(field.key)} is { } value${index}) json["${field.key}"] = ${paramKind(field).write(`value${index}`)};`,
  );
  const toJson = block('public JsonValue ToJson()', ['var json = new JsonValue();', ...writes, 'return json;']);
  return block(`public sealed class ${name}`, [...properties, ...toJson, ...more]);
}

// Records. Each kind has its C# type, how a JsonValue becomes that or null, and what stands in for a missing one.

const entry = fileURLToPath(new URL('../js/src/index.ts', import.meta.url));
const program = ts.createProgram([entry], {
  strict: true,
  target: ts.ScriptTarget.ES2022,
  module: ts.ModuleKind.NodeNext,
});
const checker = program.getTypeChecker();
const exported = checker
  .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(entry)))
  .map((symbol) => (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol));
const typeNamed = (wanted) => checker.getDeclaredTypeOfSymbol(exported.find(({ name }) => name === wanted));
const memberType = (type, key) => type.getProperty(key) && checker.getTypeOfSymbol(type.getProperty(key));
const helpOf = (symbol) => ts.displayPartsToString(symbol.getDocumentationComment(checker));

const ANY_JSON = { type: 'JsonValue', read: (json) => json, isTotal: true };
const scalar = (type, method, missing) => ({ type, read: (json) => `${json}.${method}()`, missing });
const isAbsent = (type) => type.flags & (ts.TypeFlags.Null | ts.TypeFlags.Undefined);
const formsOf = (type) => (type.isUnion() ? type.types : [type]);
const isRecord = (type) =>
  type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection) && !checker.isArrayLikeType(type);

/** `forms` are the types that the value may have. */
function recordKind(forms, hint) {
  const all = (flags) => forms.every((form) => form.flags & flags);
  const [first] = forms;
  if (all(ts.TypeFlags.BooleanLike)) return scalar('bool', 'AsBool', 'false');
  if (all(ts.TypeFlags.NumberLike)) return scalar('double', 'AsDouble', 'double.NaN');
  if (all(ts.TypeFlags.StringLike)) return scalar('string', 'AsString', '""');
  if (forms.length === 1 && checker.isTupleType(first)) return scalar('Vec3', 'AsVec3', 'default');
  if (forms.length === 1 && first.symbol?.name === 'Quat') return scalar('Quat', 'AsQuat', 'Quat.Identity');
  if (forms.length === 1 && checker.isArrayType(first)) {
    const item = valueKind(formsOf(checker.getTypeArguments(first)[0]), `${hint}Item`);
    const read = (json) => `${json}.Items.Select(item => ${item.read('item')}).ToArray()`;
    return { type: `IReadOnlyList<${item.type}>`, read, isTotal: true };
  }
  if (!forms.every(isRecord)) return ANY_JSON;
  const given = forms.length === 1 ? (first.aliasSymbol ?? first.symbol)?.name : undefined;
  const wanted = exported.some(({ name }) => name === given) ? given : hint;
  const type = declare(wanted === given ? first : hint, wanted, (name) => recordClass(name, forms));
  return {
    type,
    read: (json) => `(${json}.IsNull ? null : new ${type}(${json}))`,
    missing: `new ${type}(JsonValue.Null)`,
  };
}

/** The same for a value that may be left out, which alone is nullable. */
function valueKind(forms, hint, isOptional = forms.some(isAbsent)) {
  const kind = recordKind(
    forms.filter((form) => !isAbsent(form)),
    hint,
  );
  if (kind.isTotal) return kind;
  if (isOptional) return { ...kind, type: `${kind.type}?` };
  return { ...kind, read: (json) => `(${kind.read(json)} ?? ${kind.missing})` };
}

function recordClass(name, forms) {
  const symbols = new Map(forms.flatMap((form) => form.getProperties()).map((symbol) => [symbol.name, symbol]));
  const properties = [...symbols].flatMap(([key, symbol]) => {
    const types = forms.map((form) => memberType(form, key));
    const possible = [...new Set(types.flatMap((type) => (type ? formsOf(type) : [])))];
    const kind = valueKind(possible, name + pascal(key), types.includes(undefined) || possible.some(isAbsent));
    return [...summary(helpOf(symbol)), `public ${kind.type} ${pascal(key)} => ${kind.read(`Json["${key}"]`)};`];
  });
  const constructor = `public ${name}(JsonValue json) : base(json) { }`;
  return block(`public sealed class ${name} : ProtocolRecord`, [constructor, ...properties]);
}

// The client's members.

const batchItem = table.objects[table.methods.find(({ name }) => name === 'batch').fields[0].object];
const batchItemType = declare(batchItem, 'BatchCommand', (name) => paramsClass(name, batchItem.fields));

function method({ name, help, fields }, isCommand) {
  const typed = memberType(typeNamed('Methods'), name);
  if (!typed) throw new Error(`proto/js/src/methods.ts has no type for ${name}`);
  const result = valueKind(formsOf(memberType(typed, 'result')), `${pascal(name)}Result`);
  const all = isCommand && !fields.some(({ key }) => key === 'key') ? [...fields, IDEMPOTENCY_KEY] : fields;
  const toBatch = (type) =>
    `public static implicit operator ${batchItemType}(${type} given) => new() { Method = "${name}", Params = given.ToJson() };`;
  const params =
    all.length > 0 &&
    declare(`params of ${name}`, `${pascal(name)}Params`, (type) =>
      paramsClass(type, all, isCommand ? [toBatch(type)] : []),
    );
  const parameter = !params ? '' : all.some(({ required }) => required) ? `${params} given` : `${params}? given = null`;
  const call = `Call("${name}", ${params ? 'given?.ToJson()' : 'null'}, static json => ${result.read('json')})`;
  return [...summary(help), `public Task<${result.type}> ${pascal(name)}Async(${parameter}) => ${call};`];
}

function notifications() {
  const all = typeNamed('ClientEvents')
    .getProperties()
    .filter(({ name }) => !OWN_EVENTS.includes(name))
    .map((symbol) => {
      const kind = valueKind(formsOf(checker.getTypeOfSymbol(symbol)), `${pascal(symbol.name)}Notice`);
      return { symbol, kind, event: pascal(symbol.name) };
    });
  const cases = all.map(
    ({ symbol, kind, event }) => `case "${symbol.name}": ${event}?.Invoke(${kind.read('json')}); break;`,
  );
  return [
    ...all.flatMap(({ symbol, kind, event }) => [
      ...summary(helpOf(symbol) || `The notification \`${symbol.name}\`.`),
      `public event Action<${kind.type}>? ${event};`,
    ]),
    ...summary('Any other notification, such as `replica.entity` or `stopping`, with its method and its params.'),
    'public event Action<string, JsonValue>? Notified;',
    ...block(
      'private void Notify(string method, JsonValue json)',
      block('switch (method)', [...cases, 'default: Notified?.Invoke(method, json); break;']),
    ),
  ];
}

function worldEvents() {
  const events = ['Any', ...table.events.map(pascal)];
  const cases = table.events.map((kind) => `case "${kind}": ${pascal(kind)}?.Invoke(happened); break;`);
  return [
    ...summary("The world's events by kind. `Any` has them all, even kinds that are newer than this package."),
    ...block('public sealed class WorldEvents', [
      ...events.map((event) => `public event Action<WorldEvent>? ${event};`),
      `internal bool HasHandlers => ${events.map((event) => `${event} != null`).join(' || ')};`,
      ...block('internal void Raise(WorldEvent happened)', [
        'Any?.Invoke(happened);',
        ...block('switch (happened.Event)', cases),
      ]),
    ]),
  ];
}

for (const name of ['Welcome', 'WorldEvent', 'EntityFacts']) recordKind([typeNamed(name)], name);
const members = [
  ...table.commands.flatMap((command) => method(command, true)),
  ...table.methods.filter(({ name }) => !OWN_METHODS.includes(name)).flatMap((other) => method(other, false)),
  ...notifications(),
];
const usings = ['System', 'System.Collections.Generic', 'System.Linq', 'System.Threading.Tasks', 'Epicycle.Protocol'];
const lines = [
  '// <auto-generated> by proto/csharp/generate.mjs </auto-generated>',
  '#nullable enable',
  ...usings.map((name) => `using ${name};`),
  ...block('namespace Epicycle', [...block('public sealed partial class Client', members), ...worldEvents()]),
  ...block('namespace Epicycle.Protocol', declarations),
];
console.log(lines.join('\n'));
