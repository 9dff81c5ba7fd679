import { realpathSync } from 'node:fs'
import { onTestFinished } from 'vitest'
import { createSessionAdapter } from '../../../plugins/agents/claude-code/stream-json/adapter.ts'
import { createSessionHarness } from '../../kit/index.ts'
import { startScriptedClaude } from '../../support/claude.js'
import { createTempDirectory } from '../../support/directories.js'

export const ALLOW = { response: { decision: 'allow' } }

/**
 * The real Claude Code behind the adapter. Its model takes each response from `steps`, and answers "Done." when there
 * is none. An entry is a step, a final text, or a function that resolves with either.
 */
export async function startClaude(variables) {
  const steps = []
  const results = []
  const claude = await startScriptedClaude(async function* () {
    for (;;) {
      const entry = steps.shift() ?? 'Done.'
      const step = typeof entry === 'function' ? await entry() : entry
      if (typeof step === 'string') return step
      results.push((yield step).output)
    }
  })
  const adapter = createSessionAdapter()
  const directory = realpathSync(createTempDirectory())
  // The model's server answers 404 here, so Claude Code starts without Backchannel's tools.
  const mcp = { url: `${claude.env.ANTHROPIC_BASE_URL}/mcp`, token: 'mcp-token', toolNames: ['goal_read'] }
  const options = { directory, extraArgs: [], instructions: 'Backchannel instructions.', mcp }
  const harness = createSessionHarness(adapter, { ...claude.env, ...variables }, options)
  onTestFinished(harness.killProcesses)
  const getLastRequest = () => JSON.stringify(claude.requests.at(-1))
  return { ...claude, ...harness, adapter, directory, steps, results, getLastRequest }
}

export const listSteps = (turn) => turn.listItems().filter(({ kind }) => kind !== 'text')
export const getRequest = (turn) => turn.listEvents('approval')[0]?.request
export const getTurnEnd = (turn) => turn.listEvents('turn_end')[0]
