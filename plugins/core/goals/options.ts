// Validates and merges the options that plugins add to a goal through `GoalOptions`.
import { assertValid, BackchannelError, Type, type PluginContext, type TObject } from '../../../kernel/index.ts'
import { GoalOptions, type ActionCaller } from '../../contracts/index.ts'
import type { GoalState } from './transitions.ts'

export type OptionState = Pick<GoalState, 'options' | 'gates'>

export const NO_OPTIONS: OptionState = { options: {}, gates: [] }

export type OptionRegistry = ReturnType<typeof createOptionRegistry>

const isRemoval = (value: unknown): boolean => value === null || (typeof value === 'string' && !value.trim())

export function createOptionRegistry(ctx: Pick<PluginContext, 'all' | 'find'>) {
  /** Throws the validator's error for an unknown key, which suggests the nearest known key. */
  function rejectUnknownKey(name: string, actionInput: TObject): never {
    const keys = [...Object.keys(actionInput.properties), ...ctx.all(GoalOptions).map((option) => option.name)]
    const properties = Object.fromEntries(keys.map((key) => [key, Type.Optional(Type.Unknown())]))
    assertValid(Type.Object(properties, { additionalProperties: false }), { [name]: null })
    throw new BackchannelError('invalid', 'invalid_input', `${name.slice(0, 80)}: unknown key`)
  }

  return {
    /** Applies to `current` each key of `input` that the schema `actionInput` does not list. */
    mergeOptions(
      current: OptionState,
      input: { chatId: string },
      actionInput: TObject,
      caller: ActionCaller | undefined,
    ): OptionState {
      const options = new Map(Object.entries(current.options))
      const gates = new Set(current.gates)
      for (const [name, value] of Object.entries<unknown>(input)) {
        if (Object.hasOwn(actionInput.properties, name) || value === undefined) continue
        const option = ctx.find(GoalOptions, name)
        // The owner can remove a stored option whose plugin is not running.
        if (!option && !(options.has(name) && isRemoval(value))) rejectUnknownKey(name, actionInput)
        if (caller?.kind === 'widget') throw createOwnerOnlyError(`set ${name}`)
        if (!option || isRemoval(value)) {
          options.delete(name)
          gates.delete(name)
          continue
        }
        assertValid(Type.Object({ [name]: option.schema }), { [name]: value })
        option.validate?.(value as never, input.chatId)
        option.onSave?.(value as never, input.chatId)
        options.set(name, value)
        if (option.gate) gates.add(name)
      }
      return { options: Object.fromEntries(options), gates: [...gates] }
    },

    /** The options that pass from a completed goal to one that the agent sets. */
    getInheritedOptions({ options, gates }: OptionState): OptionState {
      // An option whose plugin is not running is kept if it is a gate, so that disabling a plugin removes no gate.
      const isInherited = (name: string): boolean => {
        const option = ctx.find(GoalOptions, name)
        return option ? !!option.isInherited : gates.includes(name)
      }
      return {
        options: Object.fromEntries(Object.entries(options).filter(([name]) => isInherited(name))),
        gates: gates.filter(isInherited),
      }
    },
  }
}

export const createOwnerOnlyError = (operation: string): BackchannelError =>
  new BackchannelError('forbidden', 'owner_only', `The widget cannot ${operation}. Use the Backchannel app.`)
