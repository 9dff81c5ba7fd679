import { BackchannelError, definePlugin, isBackchannelError, Type } from '../../../kernel/index.ts'
import type { Static, TObject } from '../../../kernel/index.ts'
import {
  AgentResources,
  AgentTools,
  Chat,
  ChatPublished,
  Clock,
  defineTool,
  META,
  OwnerApi,
  ToolExtensions,
  WidgetHosts,
} from '../../contracts/index.ts'
import type { ToolCall } from '../../contracts/index.ts'
import { createActionClient } from '../../lib/action-client.ts'
import { createChangeTracker } from './changes.ts'
import { identifyHost, isCodingAgent } from './hosts.ts'
import { createWidgetKeys } from './keys.ts'
import { limitMessagePage } from './limits.ts'
import { createWidgetResources } from './resource.ts'

const TOOL_NAME = 'widget_call'
/** The tools that attach a conversation to a chat. Their results mount the widget. */
const MOUNTING_TOOLS = ['chat_open', 'continue_task']
/** Handled here, not by an owner action: it long-polls for a change of the chat. */
const WAIT_ACTION = 'wait'

const WidgetCallInput = {
  key: Type.String(),
  widget: Type.Optional(Type.String()),
  action: Type.String(),
  input: Type.Record(Type.String(), Type.Unknown()),
}

/** Strips `details`, which may quote a queued message: hosts show error results to the model. */
function rethrowWithoutDetails(error: unknown): never {
  throw isBackchannelError(error) ? new BackchannelError(error.kind, error.code, error.message) : error
}

export default definePlugin({
  name: 'widget',
  needs: { clock: Clock, ownerApi: OwnerApi, chat: Chat },
  async setup(ctx, { clock, ownerApi, chat }) {
    const keys = createWidgetKeys(ctx, ownerApi, chat)
    const changeTracker = createChangeTracker(clock)
    /**
     * The pending wait of each widget; several may show one chat. A host may not forward a cancellation, so the
     * widget's next call aborts its wait.
     */
    const pendingWaits = new Map<string, AbortController>()
    ctx.on(ChatPublished, ({ id }) => changeTracker.recordChange(id))

    async function runWidgetAction(
      { key, widget = '', action: name, input: rawInput }: Static<TObject<typeof WidgetCallInput>>,
      call: ToolCall,
    ): Promise<unknown> {
      const { chatId, isRetired } = keys.verifyKey(key, call)
      const callerId = `${key} ${widget}`
      pendingWaits.get(callerId)?.abort()
      if (name === WAIT_ACTION) {
        const waitController = new AbortController()
        pendingWaits.set(callerId, waitController)
        const version = await changeTracker.waitForChange(
          chatId,
          rawInput.after,
          AbortSignal.any([call.signal, waitController.signal]),
        )
        if (pendingWaits.get(callerId) === waitController) pendingWaits.delete(callerId)
        return { version }
      }
      const callAction = createActionClient(ctx, { kind: 'widget', chatId, isReadOnly: isRetired })
      return limitMessagePage(await callAction(name as never, rawInput as never))
    }

    const { uri, resources } = await createWidgetResources()
    ctx.add(AgentResources, ...resources)

    ctx.add(
      AgentTools,
      defineTool({
        name: TOOL_NAME,
        title: 'Chat widget',
        description: 'Used by the chat widget alone. It needs a key that you do not have.',
        input: WidgetCallInput,
        annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: true, openWorldHint: false },
        kind: 'control',
        conversation: 'joins',
        // A host may not identify itself in `tools/list`. Without a key, the tool does nothing.
        isListed: (caller) => !isCodingAgent(ctx, caller),
        async run(args, call) {
          // In `_meta`, since it holds the private queue, and a host might show the model any other part of a result.
          return {
            status: 'ok',
            [META]: { output: await runWidgetAction(args, call).catch(rethrowWithoutDetails) },
          }
        },
      }),
    )

    ctx.add(ToolExtensions, {
      meta({ name }, caller) {
        const isMounting = MOUNTING_TOOLS.includes(name)
        if ((!isMounting && name !== TOOL_NAME) || isCodingAgent(ctx, caller)) return undefined
        const hostMetas = ctx
          .all(WidgetHosts)
          .map((host) => (isMounting ? host.buildMountingToolMeta(uri) : host.widgetToolMeta))
        return Object.assign({ ui: isMounting ? { resourceUri: uri } : { visibility: ['app'] } }, ...hostMetas)
      },
      async around(call, next) {
        const result = await next()
        const hostKind = MOUNTING_TOOLS.includes(call.tool.name) && identifyHost(ctx, call)
        if (!hostKind) return result
        return { ...result, [META]: { widgetKey: keys.createKey(result.chatId as string, hostKind) } }
      },
    })
  },
})
