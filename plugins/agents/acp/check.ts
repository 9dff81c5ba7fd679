import which from 'which'
import type { Kernel } from '../../../kernel/index.ts'
import { defineCheck, type Finding } from '../../contracts/index.ts'
import { findNameConflict } from './config.ts'
import { listConfiguredAgents, type ConfiguredAgent } from './agents.ts'

/** Returns `undefined` for an agent that is neither installed nor configured. */
function checkAgent(kernel: Kernel, { name, title, program, isConfigured }: ConfiguredAgent): Finding | undefined {
  const path = which.sync(program, { nothrow: true })
  const missingProgram = path ? undefined : `${program} is not an executable file or a program on PATH.`
  const error = findNameConflict(kernel, name) ?? kernel.config.getReferenceError(['acpAgents', name]) ?? missingProgram
  if (!error) return { state: 'ok', text: `New chat can start ${title} (${path}).` }
  if (!isConfigured) return undefined
  return { state: 'problem', text: `${title} cannot be started: ${error}`, remedy: `Correct acpAgents.${name}.` }
}

export const acpCheck = defineCheck({
  name: 'ACP agents',
  run({ kernel }) {
    const { acpAgents, commandAgents } = Object(kernel.config.saved)
    return listConfiguredAgents(kernel, acpAgents ?? {})
      .filter(({ name }) => commandAgents?.[name] !== false && !commandAgents?.[name]?.start)
      .map((agent) => checkAgent(kernel, agent))
      .filter((finding) => finding !== undefined)
  },
})
