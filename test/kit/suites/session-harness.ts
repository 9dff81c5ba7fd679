// Drives a `SessionAdapter` as the session manager does, and records its events.
import assert from 'node:assert/strict'
import { spawn, type ChildProcess } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import {
  MCP_TOKEN_VARIABLE,
  MCP_URL_VARIABLE,
  type AgentEvent,
  type AgentSession,
  type ApprovalResponse,
  type Prompt,
  type SessionAdapter,
  type SessionOptions,
  type TimelineUpdate,
} from '../../../plugins/contracts/index.ts'
import { createJsonProcess } from '../../../plugins/lib/json-process.ts'
import { getProcessTreeOptions, signalProcessTree } from '../../../plugins/lib/processes.ts'
import { waitUntil } from '../clients.ts'

const EVENT_TIMEOUT_MS = 120_000

export type EventOfType<Type extends AgentEvent['type']> = Extract<AgentEvent, { type: Type }>

/** The events from a prompt to the next prompt. */
export interface RecordedTurn {
  promptId: string
  listEvents<Type extends AgentEvent['type']>(type: Type): EventOfType<Type>[]
  /** Resolves with the first event of `type`. */
  waitForEvent<Type extends AgentEvent['type']>(type: Type): Promise<EventOfType<Type>>
  /** The timeline items, with their updates and deltas applied. */
  listItems(): TimelineUpdate[]
}

export interface RecordedSession {
  session: AgentSession
  /** Every event so far. */
  events: AgentEvent[]
  /** Resolves when `session.events` ends. */
  ended: Promise<void>
  /** Sends a prompt. If `response` is given, it answers each approval of the turn. */
  startTurn(text: string, options?: TurnOptions): Promise<RecordedTurn>
  /** Like `startTurn`, but resolves at `turn_end`. */
  runTurn(text: string, options?: TurnOptions): Promise<RecordedTurn>
}

export interface TurnOptions extends Pick<Prompt, 'images'> {
  response?: ApprovalResponse
  /** Runs this slash command, with the text as its arguments. */
  command?: string
}

export interface SessionHarness extends AsyncDisposable {
  open(overrides?: Partial<SessionOptions>): Promise<RecordedSession>
  spawn: SessionOptions['spawn']
  /** Sends SIGKILL to each process that the harness started, and waits for its exit. */
  killProcesses(): Promise<void>
}

function mergeItems(events: AgentEvent[]): TimelineUpdate[] {
  const items = new Map<string, TimelineUpdate>()
  for (const event of events) {
    if (event.type === 'item') {
      const fields = Object.entries(event.item).filter(([, value]) => value !== undefined)
      const item = items.get(event.item.id) ?? { id: event.item.id, status: 'running' }
      items.set(item.id, { ...item, ...Object.fromEntries(fields) })
    } else if (event.type === 'delta') {
      const item = items.get(event.itemId)
      assert.ok(item, `a delta precedes its item "${event.itemId}"`)
      item.output = (item.output ?? '') + event.text
    }
  }
  return [...items.values()]
}

function recordSession(session: AgentSession): RecordedSession {
  const events: AgentEvent[] = []
  let turnEvents: AgentEvent[] = []
  let response: ApprovalResponse | undefined

  async function consumeEvents(): Promise<void> {
    for await (const event of session.events) {
      events.push(event)
      turnEvents.push(event)
      if (event.type === 'approval' && response) session.respond(event.requestId, response)
    }
  }

  async function startTurn(text: string, options: TurnOptions = {}): Promise<RecordedTurn> {
    const recordedEvents: AgentEvent[] = []
    turnEvents = recordedEvents
    response = options.response
    const prompt = { id: randomUUID(), text, images: options.images }
    await (options.command ? session.runCommand!(options.command, prompt) : session.sendPrompt(prompt))
    const listEvents: RecordedTurn['listEvents'] = (type) =>
      recordedEvents.filter((event): event is EventOfType<typeof type> => event.type === type)
    return {
      promptId: prompt.id,
      listEvents,
      listItems: () => mergeItems(recordedEvents),
      waitForEvent: (type) =>
        waitUntil(
          () => listEvents(type)[0] ?? assert.fail(`no ${type} event in ${JSON.stringify(recordedEvents)}`),
          EVENT_TIMEOUT_MS,
        ),
    }
  }

  async function runTurn(text: string, options?: TurnOptions): Promise<RecordedTurn> {
    const turn = await startTurn(text, options)
    await turn.waitForEvent('turn_end')
    return turn
  }

  return { session, events, ended: consumeEvents(), startTurn, runTurn }
}

/** `env` is the program's whole environment. Disposing of the harness kills its processes. */
export function createSessionHarness(
  adapter: SessionAdapter,
  env: Record<string, string | undefined>,
  options: Omit<SessionOptions, 'spawn'>,
): SessionHarness {
  const children: ChildProcess[] = []
  const { url, token } = options.mcp
  const credentials = Object.fromEntries((adapter.credentialVariables ?? []).map((name) => [name, env[name]]))
  const mcpVariables = { [MCP_URL_VARIABLE]: `${url}/${token}`, [MCP_TOKEN_VARIABLE]: token }

  const spawnProgram: SessionOptions['spawn'] = async (args, variables) => {
    assert.ok(!args.join(' ').includes(token), '`mcp.token` must not be in the process arguments')
    const child = spawn(adapter.program, args, {
      ...getProcessTreeOptions(),
      cwd: options.directory,
      env: { ...env, ...mcpVariables, ...variables },
      stdio: ['pipe', 'pipe', 'ignore'],
    })
    await once(child, 'spawn')
    children.push(child)
    return createJsonProcess(child.stdin, child.stdout)
  }

  async function killProcesses(): Promise<void> {
    for (const child of children.splice(0)) {
      if (child.exitCode !== null || child.signalCode) continue
      await Promise.all([once(child, 'exit'), signalProcessTree(child.pid!, 'SIGKILL')])
    }
  }

  return {
    open: async (overrides) =>
      recordSession(await adapter.open({ credentials, ...options, spawn: spawnProgram, ...overrides })),
    spawn: spawnProgram,
    killProcesses,
    [Symbol.asyncDispose]: killProcesses,
  }
}
