// The real OpenCode, with a scripted model as its only provider: `await startScriptedOpenCode(script, config?)`.
// See scripted-model.js for scripts and the result. `config` is added to its ~/.config/opencode/opencode.json.
import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { writeTestFile } from './directories.js'
import { AGENT_PACKAGES, getRequestText, splitLines, startScriptedAgent } from './scripted-model.js'

const MODEL = {
  modalities: { input: ['text', 'image'], output: ['text'] },
  limit: { context: 200_000, output: 8000 },
  cost: { input: 3, output: 15 },
}

const buildConfig = (origin) => ({
  model: 'scripted/first',
  enabled_providers: ['scripted'],
  provider: {
    scripted: {
      npm: '@ai-sdk/openai-compatible',
      options: { baseURL: `${origin}/v1`, apiKey: 'scripted' },
      models: { first: MODEL, second: MODEL },
    },
  },
  // The title agent would send each first prompt to the model a second time.
  agent: { title: { disable: true } },
  share: 'disabled',
  snapshot: false,
  lsp: false,
  formatter: false,
})

function readRequest(request, { messages }) {
  const newMessages = messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1)
  const getLastText = (expectedRole) => {
    const message = newMessages.findLast(({ role }) => role === expectedRole)
    return message && getRequestText(message.content)
  }
  return {
    conversation: request.headers['x-session-affinity'],
    prompt: getLastText('user'),
    output: getLastText('tool') ?? '',
  }
}

function buildFunctionCall(step) {
  if (step.own === 'shell') return ['bash', { command: step.command, description: 'Runs a command' }]
  if (step.own === 'writeFile') return ['write', { filePath: step.path, content: step.text }]
  return [`backchannel_${step[0]}`, step[1] ?? {}]
}

const buildEvents = (id, deltas, finishReason) => [
  ...deltas.map((delta) => ({ id, choices: [{ index: 0, delta: { role: 'assistant', ...delta } }] })),
  {
    id,
    choices: [{ index: 0, delta: {}, finish_reason: finishReason }],
    usage: { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 },
  },
]

export function startScriptedOpenCode(script, config = {}, registerCleanup) {
  const adapter = {
    name: 'opencode',
    // The package's own `bin` is a placeholder until its install script has run.
    program: join(AGENT_PACKAGES, `opencode-${process.platform}-${process.arch}/bin/opencode`),
    path: '/v1/chat/completions',
    read: readRequest,
    call(id, step) {
      const [name, args] = buildFunctionCall(step)
      const call = { index: 0, id, type: 'function', function: { name, arguments: JSON.stringify(args) } }
      return buildEvents(id, [{ tool_calls: [call] }], 'tool_calls')
    },
    answer: (id, text) =>
      buildEvents(
        id,
        splitLines(text).map((content) => ({ content })),
        'stop',
      ),
    prepare(home, origin) {
      mkdirSync(join(home, '.config/opencode'), { recursive: true })
      writeTestFile(home, '.config/opencode/opencode.json', { ...buildConfig(origin), ...config })
      return {
        OPENCODE_DISABLE_AUTOUPDATE: '1',
        OPENCODE_DISABLE_MODELS_FETCH: '1',
        OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
        OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
        // At each start, OpenCode installs its plugin package into the config directory.
        npm_config_offline: 'true',
      }
    },
  }
  return startScriptedAgent(adapter, script, registerCleanup)
}
