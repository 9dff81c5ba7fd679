import { assertValid, BackchannelError, type PluginContext } from '../../kernel/index.ts'
import { OwnerActions, type ActionCaller, type OwnerAction, type OwnerClient } from '../contracts/index.ts'

type WidgetCaller = Extract<ActionCaller, { kind: 'widget' }>

/** Throws unless the widget may call `action`. Returns `input` with the widget's `chatId`. */
function restrictToWidget(
  action: OwnerAction | undefined,
  input: object,
  { chatId, isReadOnly }: WidgetCaller,
): object {
  if (!action?.widget || ((input as { chatId?: unknown }).chatId ?? chatId) !== chatId) {
    throw new BackchannelError('forbidden', 'not_for_widget', 'The widget cannot do that. Use the owner app.')
  }
  if (isReadOnly && action.widget !== 'read') {
    const message = 'This chat has moved to another conversation, so this view is read-only.'
    throw new BackchannelError('forbidden', 'handed_off', message)
  }
  return { ...input, chatId }
}

/** Authorizes, validates and runs an action. Every entry point uses it, so all of them fail with the same errors. */
export async function runAction(
  ctx: PluginContext,
  name: string,
  input: unknown,
  caller: ActionCaller,
): Promise<unknown> {
  const action = ctx.find(OwnerActions, name)
  const actionInput = caller.kind === 'widget' ? restrictToWidget(action, input as object, caller) : input
  if (!action) {
    const message = `There is no action ${name}: the name is wrong, or the plugin that provides it is disabled.`
    throw new BackchannelError('not_found', 'unknown_action', message)
  }
  assertValid(action.input, actionInput)
  return (await action.run(actionInput as never, { caller })) ?? {}
}

/** Returns a typed in-process client. It calls as the plugin of `ctx`, or as the `caller` for which that plugin relays. */
export function createActionClient(
  ctx: PluginContext,
  caller: Exclude<ActionCaller, { kind: 'device' }> = { kind: 'plugin', name: ctx.name },
): OwnerClient {
  if ((caller as ActionCaller).kind === 'device') {
    throw new TypeError('caller.kind must not be "device": only the owner listener authenticates a device.')
  }
  const frozenCaller = Object.freeze({ ...caller })
  return (name, input) => runAction(ctx, name, input ?? {}, frozenCaller) as never
}
