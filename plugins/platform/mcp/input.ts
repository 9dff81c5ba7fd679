import { assertValid, Type, type TProperties } from '../../../kernel/index.ts'
import type { AgentTool, ToolCall, ToolExtension } from '../../contracts/index.ts'

type Args = ToolCall['args']

/** A tool's arguments together with those that extensions add. */
export interface ToolInput {
  /** The JSON Schema that clients see. */
  listedSchema: object
  /** `listedSchema` without the inputs that a live session does not need. They remain valid. */
  liveSessionSchema: object
  /** Throws if the arguments are not valid. */
  validateArgs(args: Args): Args
  getToolArgs(args: Args): Args
}

const filterEntries = <T>(
  values: Record<string, T>,
  predicate: (key: string, value: T) => boolean,
): Record<string, T> => Object.fromEntries(Object.entries(values).filter(([key, value]) => predicate(key, value)))

export function extendInput(
  { input, rawSchema, liveSession }: AgentTool,
  extensions: readonly ToolExtension[],
): ToolInput {
  const extensionProperties: TProperties = Object.assign({}, ...extensions.map((extension) => extension.input))
  const addedProperties = filterEntries(extensionProperties, (key) => !Object.hasOwn(input, key))
  const properties = { ...input, ...addedProperties }
  const validationSchema = rawSchema
    ? Type.Object(addedProperties)
    : Type.Object(properties, { additionalProperties: false })
  const isValidatedKey = (key: string): boolean => !rawSchema || Object.hasOwn(addedProperties, key)
  const listedSchema = rawSchema ? { ...rawSchema, type: 'object', properties } : validationSchema
  const unlistedKeys = new Set([
    ...((liveSession && liveSession.unlistedInputs) || []),
    ...extensions
      .flatMap((extension) => extension.liveSession?.unlistedInputs ?? [])
      .filter((key) => Object.hasOwn(addedProperties, key)),
  ])
  return {
    listedSchema,
    liveSessionSchema: { ...listedSchema, properties: filterEntries(properties, (key) => !unlistedKeys.has(key)) },
    validateArgs(receivedArgs) {
      // Models in strict mode must supply every argument, and send `null` for those that they omit.
      const args = filterEntries(receivedArgs, (key, value) => value !== null || !isValidatedKey(key))
      assertValid(validationSchema, args)
      return args
    },
    getToolArgs: (args) => (rawSchema ? filterEntries(args, (key) => !isValidatedKey(key)) : args),
  }
}
