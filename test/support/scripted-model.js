// A scripted model on loopback for a real agent program. codex.js and claude.js each add one program's wire format.
//
//   const codex = await startScriptedCodex(async function* (prompt, { conversation, turn }) {
//     const { messages } = yield ['chat_read', {}]   // a tool of the MCP server named `backchannel`
//     const { output } = yield createShellStep('ls')   // the program's own tools
//     yield createWriteFileStep('/tmp/a.txt', 'text')
//     return 'The final answer.'
//   })
//
// A script starts for each prompt, in any number of conversations at once. `conversation` is the program's own id for
// it, the same after a resume, and `turn` counts its prompts from 1. What a Stop hook sends back is a prompt too.
// A Backchannel tool gives its JSON, or `{ failure }` if there is none. What the program showed the model beside a
// result, such as a hook's note, is in `context`. A script that throws fails the test.
//
// The result has:
//   env       a whole environment, for any process: a fresh HOME, the program on PATH, and nothing off loopback
//   home      that HOME
//   run       (args, execa options) => runs the program in `env`, by default in `home`; it never rejects
//   prompts   each `{ conversation, prompt }` so far
//   requests  the body of each request that the model got
import { once } from 'node:events'
import { mkdirSync, symlinkSync } from 'node:fs'
import { createServer } from 'node:http'
import { delimiter, join } from 'node:path'
import { json } from 'node:stream/consumers'
import { execa } from 'execa'
import { onTestFinished } from 'vitest'
import { createTempDirectory } from './directories.js'
import { killAndWait } from './processes.js'

export const AGENT_PACKAGES = join(import.meta.dirname, '../agents/node_modules')

export const createShellStep = (command) => ({ own: 'shell', command })
export const createWriteFileStep = (path, text) => ({ own: 'writeFile', path, text })
/** Fails the model's request with an HTTP error. */
export const createErrorStep = (status, body, headers) => ({ own: 'error', status, body, headers })

export const getRequestText = (content) =>
  typeof content === 'string' ? content : content.map(({ text = '' }) => text).join('\n')

/** Splits an answer into the chunks in which it is streamed. */
export const splitLines = (text) => text.split(/(?<=\n)/)

function parseStepResult(step, output) {
  if (step.own) return { output }
  const jsonText = /\{".*\}/.exec(output)?.[0]
  return jsonText && !jsonText.includes('"jsonrpc"') ? JSON.parse(jsonText) : { failure: output }
}

/**
 * `adapter.read(request, body)` returns what is new since the model's last response: `{ conversation, prompt, output, context }`.
 * `adapter.call(id, step, body)` and `adapter.answer(id, text)` give the events of a reply.
 */
async function startModel(adapter, script, registerCleanup) {
  const requests = []
  const prompts = []
  const errors = []
  const conversations = new Map()

  async function advance({ conversation, prompt, output, context }) {
    if (prompt !== undefined) {
      prompts.push({ conversation, prompt })
      const turn = (conversations.get(conversation)?.turn ?? 0) + 1
      conversations.set(conversation, { turn, steps: script(prompt, { conversation, turn }) })
    }
    const state = conversations.get(conversation)
    const nextStep = await state.steps.next(
      state.step && { ...parseStepResult(state.step, output), ...(context && { context }) },
    )
    state.step = nextStep.value
    return nextStep
  }

  async function reply(request, response) {
    const body = await json(request)
    const id = `r${requests.push(body)}`
    const { done, value } = await advance(adapter.read(request, body))
    if (value?.own === 'error') {
      response.writeHead(value.status, { 'content-type': 'application/json', ...value.headers })
      return response.end(JSON.stringify(value.body))
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    for (const event of done ? adapter.answer(id, value ?? 'Finished.') : adapter.call(id, value, body)) {
      response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`)
    }
    response.end()
  }

  const server = createServer((request, response) => {
    if (request.url.split('?')[0] !== adapter.path) return response.writeHead(404).end()
    reply(request, response).catch((error) => {
      if (request.complete) errors.push(error)
      response.writeHead(400).end()
    })
  }).on('connect', (_, socket) => socket.destroy())
  await once(server.listen(0, '127.0.0.1'), 'listening')
  registerCleanup(() => {
    server.close().closeAllConnections()
    if (errors.length > 0) throw errors[0]
  })
  return { origin: `http://127.0.0.1:${server.address().port}`, requests, prompts }
}

/**
 * `adapter.prepare(home, origin)` points the program at the model, and returns any variables that it needs.
 * Outside a test, pass `registerCleanup`, and run its callbacks in reverse order.
 */
export async function startScriptedAgent(adapter, script, registerCleanup = onTestFinished) {
  const home = createTempDirectory({}, registerCleanup)
  const { origin, requests, prompts } = await startModel(adapter, script, registerCleanup)
  const bin = join(home, 'bin')
  mkdirSync(bin)
  symlinkSync(adapter.program, join(bin, adapter.name))
  const env = {
    HOME: home,
    PATH: bin + delimiter + process.env.PATH,
    // The model's server rejects proxy requests, so no request reaches another host.
    HTTP_PROXY: origin,
    HTTPS_PROXY: origin,
    NO_PROXY: '127.0.0.1',
    ...adapter.prepare(home, origin),
  }

  function run(args, options) {
    const stdin = options?.input === undefined ? 'ignore' : 'pipe'
    const execaOptions = {
      cwd: home,
      stdin,
      reject: false,
      extendEnv: false,
      ...options,
      env: { ...env, ...options?.env },
    }
    const child = execa(adapter.name, args, execaOptions)
    registerCleanup(() => killAndWait(child))
    return child
  }
  return { env, home, run, prompts, requests }
}
