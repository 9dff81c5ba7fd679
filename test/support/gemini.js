// The real Gemini CLI, with a scripted model in place of Google's: `await startScriptedGemini(script, settings?)`.
// See scripted-model.js for scripts and the result. `settings` is added to its ~/.gemini/settings.json.
// Its requests have no session id, so `conversation` is the text of the conversation's first prompt.
import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { writeTestFile } from './directories.js'
import { AGENT_PACKAGES, getRequestText, splitLines, startScriptedAgent } from './scripted-model.js'

const MODEL = 'gemini-2.5-flash'

const SETTINGS = {
  model: { name: MODEL },
  security: { auth: { selectedType: 'gemini-api-key' } },
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
}

const isPromptPart = ({ text }) => text !== undefined && !text.startsWith('<session_context>')

function readRequest(_request, { contents }) {
  const newParts = contents
    .slice(contents.findLastIndex(({ role }) => role === 'model') + 1)
    .flatMap(({ parts }) => parts)
  const promptParts = newParts.filter(isPromptPart)
  const response = newParts.find(({ functionResponse }) => functionResponse)?.functionResponse.response
  return {
    conversation: contents.flatMap(({ parts }) => parts).find(isPromptPart)?.text,
    prompt: promptParts.length > 0 ? getRequestText(promptParts) : undefined,
    output: response?.output ?? response?.error ?? '',
  }
}

function buildFunctionCall(step) {
  if (step.own === 'shell') return { name: 'run_shell_command', args: { command: step.command } }
  if (step.own === 'writeFile') return { name: 'write_file', args: { file_path: step.path, content: step.text } }
  return { name: `mcp_backchannel_${step[0]}`, args: step[1] ?? {} }
}

const buildEvents = (parts) => [
  ...parts.slice(0, -1).map((part) => ({ candidates: [{ index: 0, content: { role: 'model', parts: [part] } }] })),
  {
    candidates: [{ index: 0, content: { role: 'model', parts: parts.slice(-1) }, finishReason: 'STOP' }],
    usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 10, totalTokenCount: 110 },
  },
]

export function startScriptedGemini(script, settings = {}, registerCleanup) {
  const adapter = {
    name: 'gemini',
    program: join(AGENT_PACKAGES, '@google/gemini-cli/bundle/gemini.js'),
    path: `/v1beta/models/${MODEL}:streamGenerateContent`,
    read: readRequest,
    call: (id, step) => buildEvents([{ functionCall: { id, ...buildFunctionCall(step) } }]),
    answer: (_id, text) => buildEvents(splitLines(text).map((line) => ({ text: line }))),
    prepare(home, origin) {
      mkdirSync(join(home, '.gemini'), { recursive: true })
      writeTestFile(home, '.gemini/settings.json', { ...SETTINGS, ...settings })
      return {
        GEMINI_API_KEY: 'scripted',
        GOOGLE_GEMINI_BASE_URL: origin,
        GEMINI_CLI_TRUST_WORKSPACE: 'true',
        NODE_COMPILE_CACHE: join(AGENT_PACKAGES, '.cache/gemini'),
      }
    },
  }
  return startScriptedAgent(adapter, script, registerCleanup)
}
