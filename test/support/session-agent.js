// A session agent that executes its prompt as a script, one command per line. Its protocol is `AgentEvent` itself.
// It logs each request to requests.jsonl, and reads the faults to simulate from files in its working directory.
import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs'
import { setTimeout } from 'node:timers/promises'
import { readLines } from '../../plugins/lib/lines.ts'

const emit = (event) => console.log(JSON.stringify(event))
const COMMANDS = [{ name: 'compact', description: 'Summarises the conversation' }]
let turn

async function callMcp(method, params) {
  const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' }
  const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method, params })
  const stream = await (await fetch(process.env.BACKCHANNEL_MCP_URL, { method: 'POST', headers, body })).text()
  return /^(?:data: )?(\{.*)/m.exec(stream)[1]
}

async function waitForFile(name) {
  while (!existsSync(name)) await setTimeout(10)
}

function endTurn(outcome) {
  if (outcome.status === 'interrupted')
    for (const { id } of turn.steers.splice(0)) emit({ type: 'discarded', promptId: id })
  const [lateSteer] = turn.steers
  turn = undefined
  emit({ type: 'turn_end', ...outcome })
  if (lateSteer) void runTurn(lateSteer)
}

const VERBS = {
  say: (text) => void (turn.reply = text),
  wait: waitForFile,
  emit: (json) => emit(JSON.parse(json)),
  /** Emits `event` once `fileName` exists, without blocking the turn. */
  emitAfter(json) {
    const [fileName, event] = JSON.parse(json)
    void waitForFile(fileName).then(() => emit(event))
  },
  fail: (json) => endTurn({ status: 'failed', failure: JSON.parse(json) }),
  stubborn: () => void (turn.ignoresInterrupt = true),
  exit() {
    console.error('Out of memory', process.env.BACKCHANNEL_MCP_URL)
    process.exit(3)
  },
  /** Dies like a launcher, whose child ends the turn when the service closes its input. */
  killLauncher(reply) {
    const event = JSON.stringify({ type: 'turn_end', status: 'completed', reply })
    spawn('sh', ['-c', 'cat > /dev/null; echo "$0"', event], { stdio: 'inherit' })
    process.kill(process.pid, 'SIGKILL')
  },
  async mcp(json) {
    appendFileSync('mcp.jsonl', `${await callMcp(...JSON.parse(json))}\n`)
  },
  /** Streams one line of JSON that holds `megabyteCount` MB. */
  async oversized(megabyteCount) {
    const megabyte = Buffer.alloc(1_000_000, 'x')
    process.stdout.write('{"text":"')
    for (let index = 0; index < Number(megabyteCount); index++)
      if (!process.stdout.write(megabyte)) await once(process.stdout, 'drain')
    process.stdout.write('"}\n')
  },
  daemon() {
    spawn('sh', ['-c', 'sleep 60 & echo $! > daemon.pid'], { detached: true, stdio: 'ignore' })
  },
  async ask(command) {
    const id = randomUUID()
    emit({ type: 'item', item: { id, kind: 'command', title: command } })
    const request = { title: 'Run a command', command, decisions: ['allow', 'deny'] }
    emit({ type: 'approval', requestId: id, itemId: id, request })
    const { decision } = await new Promise((resolve) => (turn.resolveApproval = resolve))
    emit({ type: 'item', item: { id, status: decision === 'deny' ? 'denied' : 'completed' } })
    turn.reply = decision
  },
  /** Reads the steers so far, as an agent does between two steps. */
  async read() {
    for (const steer of turn.steers.splice(0)) await runPrompt(steer)
  },
  background(fileName) {
    emit({ type: 'background', isActive: true })
    void waitForFile(fileName).then(async () => {
      emit({ type: 'background', isActive: false })
      await runTurn({ text: 'say Built' })
    })
  },
}

async function runPrompt({ id, text }) {
  const currentTurn = turn
  if (id && !text.startsWith('unconfirmed')) emit({ type: 'receipt', promptId: id })
  for (const [, verb, argument] of text.matchAll(/^(\w+) ?(.*)$/gm)) {
    if (turn === currentTurn && Object.hasOwn(VERBS, verb)) await VERBS[verb](argument)
  }
}

async function runTurn(prompt) {
  const currentTurn = { steers: [] }
  turn = currentTurn
  emit({ type: 'turn_start' })
  await runPrompt(prompt)
  if (turn === currentTurn) endTurn({ status: 'completed', reply: turn.reply })
}

const HANDLERS = {
  async open({ resumeId }) {
    if (existsSync('slow-start')) await waitForFile('started')
    if (existsSync('too-old')) {
      console.error('unknown option --live')
      process.exit(2)
    }
    if (existsSync('failure.json')) return emit({ failure: JSON.parse(readFileSync('failure.json', 'utf8')) })
    if (resumeId && !existsSync(resumeId))
      return emit({ failure: { cause: 'conversation_missing', message: 'No such id.' } })
    const id = resumeId ?? randomUUID()
    writeFileSync(id, '')
    writeFileSync('session-id', id)
    emit({ id })
    emit({ type: 'capabilities', capabilities: { commands: COMMANDS } })
  },
  probe: () => emit({ models: [{ id: 'small', title: 'Small', efforts: [] }] }),
  prompt: runTurn,
  command: ({ id }) => runTurn({ id, text: '' }),
  steer: (prompt) => (turn ? turn.steers.push(prompt) : runTurn(prompt)),
  respond: (response) => turn?.resolveApproval?.(response),
  interrupt: () => turn && !turn.ignoresInterrupt && endTurn({ status: 'interrupted' }),
}

console.log('Session agent 1.0\n{ not JSON')
for await (const line of readLines(process.stdin)) {
  const request = JSON.parse(line)
  appendFileSync('requests.jsonl', `${JSON.stringify({ pid: process.pid, ...request })}\n`)
  void HANDLERS[request.method]?.(request)
}
// Like an agent in the middle of a command, it outlives its input during a turn.
if (!turn) process.exit(0)
