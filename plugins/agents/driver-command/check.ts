import type { Kernel } from '../../../kernel/index.ts'
import { defineCheck, type Finding } from '../../contracts/index.ts'
import { buildChildEnvironment } from '../../lib/child-environment.ts'
import { listAcpAgents, listLocalAgents } from '../../lib/local-agents.ts'
import { describeMissingProgram, findProgram, listAgents } from './agents.ts'
import type { AgentEntries } from './config.ts'
import { cleanOutput } from './output.ts'

const VERSION_TIMEOUT_MS = 15_000
const MAX_ERROR_LENGTH = 200

/** Returns why `program --version` fails, if it does. npm leaves a placeholder on PATH when it skips install scripts. */
async function probeProgram(program: string, kernel: Kernel): Promise<string | undefined> {
  const { execa } = await import('execa')
  const result = await execa(program, ['--version'], {
    env: buildChildEnvironment(kernel),
    stdin: 'ignore',
    timeout: VERSION_TIMEOUT_MS,
    killDescendants: true,
    reject: false,
  })
  if (!result.failed) return undefined
  if (result.timedOut) return `timed out after ${VERSION_TIMEOUT_MS / 1000} s.`
  if (result.exitCode === undefined) return `did not run (${result.code ?? result.signal}).`
  const [firstLine = ''] = cleanOutput(result.stderr || result.stdout).split('\n')
  return `exited with code ${result.exitCode}. ${firstLine.slice(0, MAX_ERROR_LENGTH)}`.trim()
}

/** `hasVersionOption` is false for a custom program, which might start its normal work instead. */
async function checkAgent(
  {
    name,
    title,
    program: configuredProgram,
    hasVersionOption,
  }: { name: string; title: string; program?: string; hasVersionOption?: boolean },
  kernel: Kernel,
): Promise<Finding> {
  const referenceError = kernel.config.getReferenceError(['commandAgents', name])
  if (referenceError) {
    const remedy = `Provide that value, or correct commandAgents.${name}.`
    return { state: 'problem', text: `${title} cannot be started: ${referenceError}`, remedy }
  }
  const program = configuredProgram && findProgram(configuredProgram)
  if (!program) {
    return {
      state: 'problem',
      text: `${title} has no program that can be run.${configuredProgram ? ` ${describeMissingProgram(configuredProgram)}` : ''}`,
      remedy: `Fix that, or correct commandAgents.${name}.start.`,
    }
  }
  const failure = hasVersionOption ? await probeProgram(program, kernel) : undefined
  if (!failure) return { state: 'ok', text: `New chat can start ${title} (${program}).` }
  return {
    state: 'problem',
    text: `${title} cannot be started: \`${program} --version\` ${failure}`,
    remedy: `Run that command to see its whole message, and reinstall ${title}. npm must be allowed to run its install script.`,
  }
}

export const programsCheck = defineCheck({
  name: 'command agents',
  run({ kernel }) {
    const { config } = kernel
    const entries = (config.saved.commandAgents ?? {}) as AgentEntries
    // A check runs without `setup`, so the session adapters are known only from their plugins' `localAgent`.
    const localAgents = listLocalAgents(kernel).filter(({ program }) => program)
    const sessionAgents = localAgents.filter(({ name, program }) => {
      const entry = entries[name]
      return entry === undefined ? findProgram(program!) : entry && !entry.start
    })
    // The `acp` plugin checks its own agents.
    const acpAgentNames = [
      ...listAcpAgents(kernel).map(({ name }) => name),
      ...Object.keys(config.saved.acpAgents ?? {}),
    ]
    const adapterNames = [...localAgents.map(({ name }) => name), ...acpAgentNames]
    const commandAgents = listAgents(entries, adapterNames, config.file)
    return Promise.all([
      ...sessionAgents.map((agent) => checkAgent({ ...agent, hasVersionOption: true }, kernel)),
      ...commandAgents.map((agent) =>
        checkAgent({ ...agent.offer, program: agent.buildCommand('', false)?.program }, kernel),
      ),
    ])
  },
})
