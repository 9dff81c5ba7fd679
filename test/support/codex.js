// The real Codex CLI, with a scripted model in place of OpenAI's: `await startScriptedCodex(script, toml?)`.
// See scripted-model.js for scripts and the result. `toml` is added to its ~/.codex/config.toml.
// The model has a real name, so Codex runs in code mode: a tool that the request does not declare is called from a
// script, and the model sees only what the script prints. Like a real model, it does not print the result of `chat_write`.
// Codex's sandbox lets `writeFile` through only with `--sandbox workspace-write`, and then only in its working directory.
// Each response uses 100 input and 10 output tokens.
import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { writeTestFile } from './directories.js'
import { AGENT_PACKAGES, createErrorStep, startScriptedAgent, getRequestText } from './scripted-model.js'

const MODEL = 'gpt-6.3-astra'
const NAMESPACE = 'mcp__backchannel'
const CALL_TYPES = ['function_call', 'custom_tool_call']

/** A command that asks to run outside the sandbox. */
export const createEscalatedStep = (command) => ({ own: 'shell', command, escalate: true })
/** Code mode JavaScript, which has `tools` and prints with `text()`. */
export const createScriptStep = (source) => ({ own: 'script', source })
/** One of Codex's tools that scripts cannot call. */
export const createFunctionStep = (name, args, namespace) => ({ own: 'function', name, args, namespace })
export const createCodexLimitStep = (resetSeconds) =>
  createErrorStep(
    429,
    { error: { type: 'usage_limit_reached' } },
    {
      'x-codex-primary-used-percent': 100,
      'x-codex-primary-window-minutes': 300,
      'x-codex-primary-reset-at': resetSeconds,
    },
  )

const buildConfigToml = (origin) => `\
model = "${MODEL}"
model_provider = "scripted"
check_for_update_on_startup = false
chatgpt_base_url = "${origin}/"
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features = { plugins = false, apps = false }

[model_providers.scripted]
name = "scripted"
base_url = "${origin}/v1"
wire_api = "responses"
`

function readRequest(request, { input }) {
  const newItems = input.slice(
    input.findLastIndex(({ role, type }) => role === 'assistant' || CALL_TYPES.includes(type)) + 1,
  )
  const getTextsByRole = (role) =>
    newItems.filter((item) => item.role === role && item.content).map(({ content }) => getRequestText(content))
  const subagentTask = newItems.findLast(
    ({ type, content }) => type === 'agent_message' && getRequestText(content).includes('NEW_TASK'),
  )
  const userText = getTextsByRole('user').findLast((text) => !text.startsWith('<environment_context>'))
  return {
    conversation: request.headers['thread-id'],
    prompt: subagentTask ? getRequestText(subagentTask.content) : userText,
    output: getRequestText(newItems.find(({ type }) => type?.endsWith('_call_output'))?.output ?? ''),
    context: getTextsByRole('developer').join('\n'),
  }
}

/** The namespace of Backchannel's tools in a model request, if Codex declares them as direct calls. */
export function findToolNamespace({ tools = [], input }) {
  return [...tools, ...input.flatMap((item) => item.tools ?? [])].find(({ name }) => name === NAMESPACE)
}

function buildCommand({ command, path, text }) {
  if (command) return command
  const lines = text.replace(/\n$/, '').replaceAll(/^/gm, '+')
  return `apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: ${path}\n${lines}\n*** End Patch\nEOF`
}

function buildScript(step) {
  if (step.own === 'script') return step.source
  if (step.own) {
    const escalation = step.escalate && { sandbox_permissions: 'require_escalated', justification: 'It needs access.' }
    const args = JSON.stringify({ cmd: buildCommand(step), login: false, ...escalation })
    return `text((await tools.exec_command(${args})).output)`
  }
  const [name, args = {}] = step
  const call = `await tools.${NAMESPACE}__${name}(${JSON.stringify(args)})`
  return name === 'chat_write' ? call : `text((${call}).content[0].text)`
}

function buildCallItem(step, body) {
  if (step.own === 'function') {
    return { type: 'function_call', namespace: step.namespace, name: step.name, arguments: JSON.stringify(step.args) }
  }
  const isDirect = !step.own && findToolNamespace(body)?.tools.some(({ name }) => name === step[0])
  if (!isDirect) return { type: 'custom_tool_call', name: 'exec', input: buildScript(step) }
  return { type: 'function_call', namespace: NAMESPACE, name: step[0], arguments: JSON.stringify(step[1] ?? {}) }
}

const buildEvents = (id, item, streamEvents = []) => [
  { type: 'response.created', response: { id } },
  ...streamEvents,
  { type: 'response.output_item.done', item },
  { type: 'response.completed', response: { id, usage: { input_tokens: 100, output_tokens: 10, total_tokens: 110 } } },
]

const buildMessageItem = (id, text) => ({
  type: 'message',
  role: 'assistant',
  id,
  content: text === undefined ? [] : [{ type: 'output_text', text }],
})

/** A step's `preamble` is text that precedes the call in the same response. */
function buildCallEvents(id, step, body) {
  const preambleEvents = step.preamble && [
    { type: 'response.output_item.done', item: buildMessageItem(`${id}-preamble`, step.preamble) },
  ]
  return buildEvents(id, { call_id: id, ...buildCallItem(step, body) }, preambleEvents)
}

function buildAnswerEvents(id, text) {
  return buildEvents(id, buildMessageItem(id, text), [
    { type: 'response.output_item.added', item: buildMessageItem(id) },
    ...text.split(/(?<= )/).map((delta) => ({ type: 'response.output_text.delta', item_id: id, delta })),
  ])
}

export function startScriptedCodex(script, toml = '', registerCleanup) {
  const adapter = {
    name: 'codex',
    program: join(AGENT_PACKAGES, '@openai/codex/bin/codex.js'),
    path: '/v1/responses',
    read: readRequest,
    call: buildCallEvents,
    answer: buildAnswerEvents,
    prepare(home, origin) {
      mkdirSync(join(home, '.codex'))
      writeTestFile(home, '.codex/config.toml', buildConfigToml(origin) + toml)
    },
  }
  return startScriptedAgent(adapter, script, registerCleanup)
}
