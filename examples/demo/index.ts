// The command `demo`, and the action with which its agent fills the timeline.
import { hash } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { BackchannelError, definePlugin, isBackchannelError, optional } from '../../kernel/index.ts'
import {
  Approvals,
  Chat,
  defineCommand,
  implement,
  OwnerActions,
  Timeline,
  Usage,
} from '../../plugins/contracts/index.ts'
import type { CommandContext } from '../../plugins/contracts/index.ts'
import { AGENT_NAME, demoActions, type StepResult } from './protocol.ts'

/** The longest duration of one `demo.runStep` call. The agent reads its chat between calls. */
const POLL_TIMEOUT_MS = 3000

async function ensureService(cli: CommandContext): Promise<void> {
  try {
    await cli.reach('agent')
  } catch (error) {
    if (!isBackchannelError(error)) throw error
    await cli.serve()
  }
}

export default definePlugin({
  name: 'demo',
  needs: { chat: Chat, timeline: optional(Timeline), approvals: optional(Approvals), usage: optional(Usage) },
  setup(ctx, { chat, ...services }) {
    /** The latest step of each chat. */
    const runsByChatId = new Map<string, { key: string; result: Promise<StepResult>; controller: AbortController }>()
    ctx.add(
      OwnerActions,
      ...implement(demoActions, {
        async 'demo.runStep'(input) {
          const { runStep } = await import('./steps.ts')
          const { chatId, taskId, step } = input
          if (chat.summary(chatId).agent !== AGENT_NAME)
            throw new BackchannelError('invalid', 'invalid_input', `chatId must name a chat of "${AGENT_NAME}".`)
          const key = `${taskId} ${step}`
          let run = runsByChatId.get(chatId)
          if (run?.key !== key) {
            // A demo that was ended may have left its approval open.
            run?.controller.abort()
            const controller = new AbortController()
            run = {
              key,
              controller,
              result: runStep(services, input, AbortSignal.any([controller.signal, ctx.signal])),
            }
            runsByChatId.set(chatId, run)
          }
          return Promise.race([run.result, sleep(POLL_TIMEOUT_MS, { status: 'running' as const }, { ref: false })])
        },
      }),
    )
  },
  commands: [
    defineCommand({
      usage: 'demo',
      description: 'talk with a scripted agent, starting the service if necessary',
      async run(cli) {
        const interruption = cli.interrupted()
        await ensureService(cli)
        const owner = await cli.reach('owner')
        const agent = await cli.reach('agent')
        const { joinAsDemoAgent } = await import('./agent.ts')
        const sessionId = hash('sha256', `demo ${cli.kernel.home}`)
        const { chatId, runConversation, disconnect } = await joinAsDemoAgent(
          `${agent.origin}/mcp`,
          agent.token,
          sessionId,
          cli.act,
        )
        const { chat, messages } = await cli.act('chat.view', { chatId })
        const wasInterrupted =
          chat.activity === 'working' && messages.findLast(({ role }) => role === 'user')?.receipt === 'acknowledged'
        cli.print(
          `The demo agent is waiting for you. Ctrl-C ends it.\n\n  ${owner.origin}/chats/${chatId}#${owner.token}\n`,
        )
        await Promise.race([runConversation(wasInterrupted), interruption]).finally(disconnect)
      },
    }),
  ],
})
