// A scripted agent. It converses through MCP, and makes the calls that a model would. steps.ts has its timeline.
import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client'
import type { OwnerClient } from '../../plugins/contracts/index.ts'
import { AGENT_NAME, StepName, type StepResult } from './protocol.ts'

interface ToolResult {
  status: string
  chatId: string
  revision?: number
  messages?: { seq: number; text: string; offset?: number }[]
}

const STEP_MS = 5000
const RECONNECT_MS = 1000
const STEP_PAUSE_MS = 1500
const LONG_TASK_OPTION = 'Show me a long task'

export interface DemoAgent {
  chatId: string
  /** With `wasInterrupted`, it first reports that the request of its previous run is unfinished. */
  runConversation: (wasInterrupted: boolean) => Promise<never>
  disconnect: () => Promise<void>
}

/** The same `sessionId` returns to the same chat, for as long as that exists and has not been handed off. */
export async function joinAsDemoAgent(
  url: string,
  token: string,
  sessionId: string,
  act: OwnerClient,
): Promise<DemoAgent> {
  const client = new Client({ name: AGENT_NAME, version: '1' }, { versionNegotiation: { mode: 'auto' } })
  const requestInit = { headers: { authorization: `Bearer ${token}` } }
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }))

  const inbox: string[] = []
  // Without a session id, the client would be issued a handle to pass with each call.
  const _meta = { 'backchannel/session': sessionId }
  let lastSeenSeq = 0

  /** Retries until the service responds. `seen` and `requestId` make the call idempotent. */
  async function callTool(name: string, args: object = {}): Promise<ToolResult> {
    const request = { name, arguments: name.startsWith('goal_') ? { ...args } : { seen: lastSeenSeq, ...args }, _meta }
    for (;;) {
      const response = await client.callTool(request, { timeout: 310_000 }).catch(() => sleep(RECONNECT_MS))
      if (!response) continue
      if (response.isError) throw new Error(JSON.stringify(response.structuredContent))
      const result = response.structuredContent as ToolResult
      const { messages = [] } = result
      inbox.push(...messages.filter(({ seq }) => seq > lastSeenSeq).map(({ text }) => text))
      lastSeenSeq = Math.max(lastSeenSeq, ...messages.map(({ seq }) => seq))
      return result
    }
  }

  const writeMessage = (message: string, extra?: object): Promise<ToolResult> =>
    callTool('chat_write', { message, requestId: randomUUID(), ...extra })
  const formatQuote = (text: string): string => `> ${text.slice(0, 200).replaceAll('\n', '\n> ')}`

  async function waitForMessage(): Promise<string> {
    while (inbox.length === 0) {
      const { status } = await callTool('turn_completed')
      // A model would end its turn when stopped. This script cannot be woken, so it polls instead.
      // A second demo in the same chat cancels this one's wait.
      if (status === 'stopped' || status === 'cancelled') await sleep(RECONNECT_MS)
      if (status.startsWith('goal_')) await completeGoal()
    }
    return inbox.shift()!
  }

  async function completeGoal(): Promise<void> {
    const { status, revision } = await callTool('goal_read')
    if (status !== 'active') return
    await writeMessage('Working on the goal. Whatever you queue stays private until it is completed.')
    await sleep(STEP_MS)
    const finishArgs = {
      expectedRevision: revision,
      status: 'completed',
      summary: 'A real agent would have met it by now.',
    }
    // A stale `expectedRevision` is harmless: the next wait reports the changed goal.
    await callTool('goal_finish', finishArgs).catch(() => {})
  }

  /** Polls `step` until it ends, and acknowledges the steers that arrive meanwhile. */
  async function awaitStep(taskId: string, step: StepName): Promise<StepResult> {
    for (;;) {
      if ((await callTool('chat_read')).status === 'stopped') return { status: 'interrupted' }
      for (const steer of inbox.splice(0))
        await writeMessage(`${formatQuote(steer)}\n\nNoted. I will take that into account.`)
      // The service may have restarted, which expires the step.
      const result = await act('demo.runStep', { chatId, taskId, step }).catch((): StepResult => ({
        status: 'interrupted',
      }))
      if (result.status !== 'running') return result
    }
  }

  async function runLongTask(): Promise<void> {
    await writeMessage(`I will pretend to fix a bug; nothing really runs. While I work:

- Open the **steps** below to watch.
- **Queue** a message. I cannot see it until I am done, so you can still edit it.
- **Steer**, and it reaches me at my next step.`)
    const taskId = randomUUID()
    for (const step of StepName.enum) {
      const { status, note } = await awaitStep(taskId, step)
      if (status === 'interrupted') return
      if (status === 'denied') {
        const quote = note ? `${formatQuote(note)}\n\n` : ''
        await writeMessage(`${quote}The fix is in, but I did not run the tests.`)
        return
      }
      await sleep(STEP_PAUSE_MS)
    }
    await writeMessage('Fixed: the tax was rounded **per line**, and is now rounded once per invoice. The tests pass.')
  }

  async function runConversation(wasInterrupted: boolean): Promise<never> {
    if (wasInterrupted) await writeMessage('I am back. The restart cut my last task short.')
    for (;;) {
      const request = await waitForMessage()
      if (/long task/i.test(request)) await runLongTask()
      else
        await writeMessage(
          `${formatQuote(request)}\n\nA real agent would do that now. Type **long task** to watch me pretend.`,
        )
    }
  }

  async function openChat(): Promise<ToolResult> {
    try {
      return await callTool('chat_open', { title: 'Demo' })
    } catch {
      // The earlier chat was handed off to another conversation.
      _meta['backchannel/session'] = randomUUID()
      return callTool('chat_open', { title: 'Demo' })
    }
  }

  const { chatId } = await openChat()
  // The constant `requestId` deduplicates the greeting within a chat.
  await writeMessage('Hello! I am a script, connected over MCP just as a real agent would be. What shall we try?', {
    requestId: 'greeting',
    options: [LONG_TASK_OPTION, 'Just say hello'],
  })
  return { chatId, runConversation, disconnect: () => client.close() }
}
