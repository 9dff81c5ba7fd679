import { BackchannelError, type Kernel } from '../../../kernel/index.ts'
import { hasReference } from '../../lib/config/references.ts'
import { defineCommand, type Command, type CommandContext } from '../../contracts/index.ts'
import { buildEditorSchema } from './editor-schema.ts'
import { getWrittenItems, hasSchemaFlag, getValueAtPath } from './keys.ts'
import { isStringList } from './secret-lists.ts'

const formatJson = (value: unknown): string => JSON.stringify(value ?? null, null, 2)

function assertConfigValid({ config }: Kernel): void {
  if (config.error) throw new BackchannelError('invalid', 'invalid_config', config.error)
}

/** Returns the declared keys that equal the dotted path `key`, or are its ancestors or descendants. */
function findRelatedKeys({ config }: Kernel, key: string): Kernel['config']['keys'] {
  const path = key ? key.split('.') : []
  const keys = config.keys.filter((declared) =>
    declared.path.every((segment, depth) => segment === (path[depth] ?? segment)),
  )
  if (keys.length > 0) return keys
  throw new BackchannelError(
    'not_found',
    'unknown_setting',
    `There is no key ${key}. \`backchannel config get\` shows them all.`,
  )
}

function printSetting({ kernel, args: [key = ''], options, print }: CommandContext): void {
  assertConfigValid(kernel)
  const values = structuredClone(kernel.config.saved)
  for (const { path, schema } of findRelatedKeys(kernel, key)) {
    const parent = getValueAtPath(values, path.slice(0, -1)) as Record<string, unknown>
    const name = path.at(-1)!
    const rawValue = getValueAtPath(kernel.config.raw, path)
    const value = hasReference(rawValue) ? rawValue : parent[name]
    const redactedValue = Array.isArray(value) ? value.map(() => '(secret)') : value && '(secret)'
    parent[name] = hasSchemaFlag(schema, 'secret') ? redactedValue : value
  }
  const value = getValueAtPath(values, key ? key.split('.') : [])
  print(typeof value === 'string' && !options.json ? value : formatJson(value))
}

/** Parses `argument` as JSON. Other input is a string, or an array of one string if `type` is `array`. */
function parseValue(argument: string, type: unknown): unknown {
  try {
    const value: unknown = JSON.parse(argument)
    return type === 'string' && typeof value !== 'string' ? argument : value
  } catch {
    return type === 'array' ? [argument] : argument
  }
}

function assertPluginExists(kernel: Kernel, name: string): void {
  if (kernel.status().some((plugin) => plugin.name === name)) return
  const message = `There is no plugin "${name}" to disable. \`backchannel plugin list\` shows them all.`
  throw new BackchannelError('not_found', 'unknown_plugin', message)
}

function printSaved({ kernel: { config }, print }: CommandContext): void {
  print(`Saved to ${config.file}.${config.pendingRestart.length > 0 ? ' It applies at the next start.' : ''}`)
}

function getListPath(kernel: Kernel, key: string): string[] {
  assertConfigValid(kernel)
  const declaredKey = findRelatedKeys(kernel, key).find(({ path }) => key === path.join('.'))
  if (declaredKey && isStringList(declaredKey.schema)) return declaredKey.path
  throw new BackchannelError('invalid', 'invalid_input', `${key}: is not an array of strings; use \`config set\``)
}

function addItem(context: CommandContext): void {
  const [key = '', value = ''] = context.args
  context.kernel.config.editList(getListPath(context.kernel, key), { add: [value] })
  printSaved(context)
}

function removeItem(context: CommandContext): void {
  const { config } = context.kernel
  const [key = '', position] = context.args
  const path = getListPath(context.kernel, key)
  const items = getWrittenItems(config, path)
  const value = items[Number(position) - 1]
  if (value === undefined) {
    const message = `position: must be the number of one of the ${items.length} items of ${key}, counted from 1`
    throw new BackchannelError('invalid', 'invalid_input', message)
  }
  config.editList(path, { remove: value })
  printSaved(context)
}

function saveSetting(context: CommandContext): void {
  const { kernel } = context
  const [key = '', argument] = context.args
  const { config } = kernel
  const declaredKey = config.keys.find(({ path }) => key === path.join('.'))
  // Skip the key check for an invalid file, so that an unknown key can be unset. `config.save` validates a key being set.
  if (argument === undefined && !config.error) findRelatedKeys(kernel, key)
  if (argument === 'false' && key.startsWith('plugins.')) assertPluginExists(kernel, key.slice('plugins.'.length))
  config.save(key.split('.'), argument === undefined ? undefined : parseValue(argument, declaredKey?.schema.type))
  printSaved(context)
}

export const configCommands: Command[] = [
  defineCommand({
    usage: 'config get [key]',
    description: 'print a setting, or all, with secrets hidden',
    options: { '--json': 'print a string as JSON too' },
    run: printSetting,
  }),
  defineCommand({
    usage: 'config set <key> <value>',
    description: 'change a setting, keeping the comments',
    run: saveSetting,
  }),
  defineCommand({ usage: 'config unset <key>', description: 'restore the default', run: saveSetting }),
  defineCommand({ usage: 'config add <key> <value>', description: 'append an item to an array', run: addItem }),
  defineCommand({
    usage: 'config remove <key> <position>',
    description: 'remove an item from an array, counting from 1',
    run: removeItem,
  }),
  defineCommand({
    usage: 'config validate',
    description: 'check the config file and the plugins that it names',
    run({ kernel, print }) {
      assertConfigValid(kernel)
      const failures = kernel
        .status()
        .filter(({ state }) => state === 'failed')
        .map(({ name, reason }) => `plugin ${name}: ${reason}`)
      if (failures.length > 0) throw new BackchannelError('invalid', 'invalid_config', failures.join('\n'))
      print(`${kernel.config.file} is valid.`)
    },
  }),
  defineCommand({
    usage: 'config schema',
    description: 'print the JSON Schema of the config file, for editors',
    run: ({ kernel, print }) => print(formatJson(buildEditorSchema(kernel.config.schema))),
  }),
]
