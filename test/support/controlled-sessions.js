// Live sessions of the agents `alpha` and `beta`, whose turns the test ends itself. Each runs `cat` as its process.
import { randomUUID } from 'node:crypto'
import { PassThrough } from 'node:stream'
import { expect } from 'vitest'
import { definePlugin } from '../../kernel/index.ts'
import { SessionAdapters } from '../../plugins/contracts/index.ts'
import { createTempDirectory } from './directories.js'
import { createRecordingChannel } from './notification-channel.js'
import { startService } from './service.js'

async function callTool(url, name, args = {}) {
  const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' }
  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: args } })
  const stream = await (await fetch(url, { method: 'POST', headers, body })).text()
  return JSON.parse(JSON.parse(/^(?:data: )?(\{.*)/m.exec(stream)[1]).result.content[0].text)
}

function createAdapter(name, title, onTurn) {
  return {
    name,
    title,
    program: '/bin/cat',
    accessLevels: ['own', 'edit', `${name}-only`].map((id) => ({ id, title: id, description: `The level ${id}.` })),
    signInHint: 'Sign in.',
    async open({ spawn, mcp, directory, access, resumeId }) {
      const { messages } = await spawn([])
      const events = new PassThrough({ objectMode: true })
      void Array.fromAsync(messages).finally(() => events.end())
      const emit = (event) => events.writable && events.write(event)
      const responders = new Map()
      let currentTurn

      function requestApproval(request) {
        const requestId = randomUUID()
        emit({
          type: 'approval',
          requestId,
          request: { title: 'Run a command', decisions: ['allow', 'deny'], ...request },
        })
        return new Promise((resolve) => responders.set(requestId, resolve))
      }

      return {
        id: resumeId ?? randomUUID(),
        events,
        async sendPrompt({ id, text }) {
          emit({ type: 'turn_start' })
          emit({ type: 'receipt', promptId: id })
          const call = (tool, args) => callTool(`${mcp.url}/${mcp.token}`, tool, args)
          currentTurn = { agent: name, text, directory, access, steers: [], emit, call, requestApproval }
          onTurn(currentTurn)
        },
        async steer({ id, text }) {
          currentTurn.steers.push(text)
          emit({ type: 'receipt', promptId: id })
          return true
        },
        respond: (requestId, response) => responders.get(requestId)(response),
        interrupt: async () => emit({ type: 'turn_end', status: 'interrupted' }),
        close: async () => {},
      }
    },
  }
}

/** `onPrompt` runs synchronously when an agent receives a turn's prompt. */
export async function startControlledSessions(config, onPrompt) {
  const turns = []
  let takenCount = 0
  function addTurn(turn) {
    turns.push(turn)
    onPrompt?.(turn)
  }
  const adapters = [createAdapter('alpha', 'Alpha', addTurn), createAdapter('beta', 'Beta', addTurn)]
  const plugin = definePlugin({ name: 'controlled', setup: (ctx) => void ctx.add(SessionAdapters, ...adapters) })
  const channel = createRecordingChannel('recorder')
  const service = await startService({
    plugins: [plugin, channel.plugin],
    config: { projects: { app: createTempDirectory() }, ...config },
  })

  async function createChat(agent = 'alpha', choice) {
    const chat = service.chatWith((await service.act('chat.create', { agent, project: 'app', ...choice })).chatId)
    const getWakeStatus = () => chat.act('wake.status')
    return {
      ...chat,
      getWakeStatus,
      getGoal: () => chat.act('goal.get'),
      async waitForPhase(phase) {
        await expect.poll(getWakeStatus).toMatchObject({ phase })
        await service.clock.pass(0)
        return getWakeStatus()
      },
      async runGoal(fields) {
        await chat.act('goal.set', { markdown: 'Fix the build.', ...fields })
        await chat.act('goal.run')
      },
    }
  }

  return {
    service,
    createChat,
    listAlerts: () => channel.sentMessages.flatMap(({ alerts }) => alerts.map(({ headline }) => headline)),
    /** Waits for the next turn of any chat. */
    async takeTurn() {
      await expect.poll(() => turns.length).toBeGreaterThan(takenCount)
      const turn = turns[takenCount++]
      // The wake's outcome is recorded after `sendPrompt` has returned.
      await service.clock.pass(0)
      const end = (reply = 'Done.') => turn.emit({ type: 'turn_end', status: 'completed', reply })
      return {
        ...turn,
        end,
        /** `waitMs` is relative to the clock. Without it, the limit has no reset time. */
        hitLimit(waitMs) {
          const resetsAt = waitMs === undefined ? undefined : service.clock.now() + waitMs
          turn.emit({
            type: 'turn_end',
            status: 'failed',
            failure: { cause: 'usage_limit', message: 'Limit.', resetsAt },
          })
        },
        async finishGoal() {
          const { revision } = await turn.call('goal_read')
          await turn.call('goal_finish', { expectedRevision: revision, status: 'completed', summary: 'Fixed.' })
          end()
        },
      }
    },
    /** Passes `durationMs`, and asserts that no wake of `chats` begins. */
    async passWithoutWake(durationMs, ...chats) {
      const listWakes = () => Promise.all(chats.map(async (chat) => (await chat.act('wake.history')).wakes.length))
      const wakeCounts = await listWakes()
      await service.clock.pass(durationMs)
      expect([await listWakes(), turns.length]).toEqual([wakeCounts, takenCount])
    },
  }
}
