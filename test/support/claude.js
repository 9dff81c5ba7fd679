// The real Claude Code, with a scripted model in place of Anthropic's: `await startScriptedClaude(script)`.
// See scripted-model.js for scripts and the result. Under `-p`, a tool runs only if it is allowed, as by
// `--allowedTools mcp__backchannel Bash Write`.
import { join } from 'node:path'
import { AGENT_PACKAGES, createErrorStep, startScriptedAgent, getRequestText, splitLines } from './scripted-model.js'

// `ToolSearch` appends "Tool loaded." to its result, as the user's text.
const isReminder = (text) => text.startsWith('<system-reminder>') || text === 'Tool loaded.'

function readRequest(request, { messages }) {
  const newMessages = messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1)
  const blocks = newMessages.flatMap(({ role, content }) =>
    typeof content === 'string' ? { role, text: content } : content.map((block) => ({ role, ...block })),
  )
  const result = blocks.find(({ type }) => type === 'tool_result')
  const texts = blocks.filter(({ text }) => text !== undefined)
  const prompt = texts.findLast(({ role, text }) => role === 'user' && !isReminder(text))
  const context = getRequestText(texts.filter((block) => block !== prompt))
  return {
    conversation: request.headers['x-claude-code-session-id'],
    prompt: prompt?.text ?? (result ? undefined : context),
    output: getRequestText(result?.content ?? ''),
    context,
  }
}

/** A call of any of Claude Code's own tools. */
export const createToolStep = (name, input = {}) => ({ own: 'tool', name, input })

/** A usage limit. Claude Code reports its reset only with `CLAUDE_CODE_OAUTH_TOKEN` set and no API key. */
export const createClaudeLimitStep = (resetSeconds) =>
  createErrorStep(
    429,
    { type: 'error', error: { type: 'rate_limit_error', message: 'Scripted limit' } },
    {
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-reset': resetSeconds,
      'anthropic-ratelimit-unified-representative-claim': 'five_hour',
    },
  )

function getToolCall(step) {
  if (step.own === 'tool') return [step.name, step.input]
  if (step.own === 'shell') return ['Bash', { command: step.command }]
  if (step.own === 'writeFile') return ['Write', { file_path: step.path, content: step.text }]
  return [`mcp__backchannel__${step[0]}`, step[1] ?? {}]
}

function buildEvents(id, block, deltas, stop_reason) {
  const usage = { input_tokens: 1, output_tokens: 1 }
  return [
    {
      type: 'message_start',
      message: { id, type: 'message', role: 'assistant', model: 'scripted', content: [], usage },
    },
    { type: 'content_block_start', index: 0, content_block: block },
    ...deltas.map((delta) => ({ type: 'content_block_delta', index: 0, delta })),
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason }, usage },
    { type: 'message_stop' },
  ]
}

const adapter = {
  name: 'claude',
  program: join(AGENT_PACKAGES, `@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`),
  path: '/v1/messages',
  read: readRequest,
  call(id, step) {
    const [name, input] = getToolCall(step)
    const delta = { type: 'input_json_delta', partial_json: JSON.stringify(input) }
    return buildEvents(id, { type: 'tool_use', id: `toolu_${id}`, name, input: {} }, [delta], 'tool_use')
  },
  answer(id, text) {
    const deltas = splitLines(text).map((line) => ({ type: 'text_delta', text: line }))
    return buildEvents(id, { type: 'text', text: '' }, deltas, 'end_turn')
  },
  prepare: (_, origin) => ({
    ANTHROPIC_BASE_URL: origin,
    ANTHROPIC_API_KEY: 'scripted',
    ENABLE_CLAUDEAI_MCP_SERVERS: 'false',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_TELEMETRY: '1',
    DISABLE_AUTOUPDATER: '1',
  }),
}

export const startScriptedClaude = (script, registerCleanup) => startScriptedAgent(adapter, script, registerCleanup)
