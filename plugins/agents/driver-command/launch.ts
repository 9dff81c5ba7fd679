// Starts the process of one wake of a custom command agent.
import { randomUUID } from 'node:crypto'
import { getErrorMessage } from '../../../kernel/index.ts'
import type { Wake, WakeOutcome } from '../../contracts/index.ts'
import { describeMissingProgram, findProgram, listConfigSecrets, type Agent } from './agents.ts'
import { createNeedsOwnerOutcome, resolveConversation } from './conversation.ts'
import { getProcessStartTime } from '../../lib/process-table.ts'
import type { RunTracker, RunTrackerDependencies } from './runs.ts'
import { parseBoundUrl, spawnAgent, type AgentProcess } from './spawn.ts'
import type { WorkspaceService } from './workspaces.ts'

interface LaunchDependencies extends Omit<RunTrackerDependencies, 'delivery' | 'presence'> {
  workspaces: WorkspaceService
  runs: RunTracker
}

export async function launchAgent(dependencies: LaunchDependencies, agent: Agent, wake: Wake): Promise<WakeOutcome> {
  const { ctx, db, store, backgroundProcesses, runs } = dependencies
  const { config } = ctx.kernel
  const { chatId, id: wakeId } = wake
  const { name } = agent.offer
  const configPath = ['commandAgents', name]
  const referenceError = config.getReferenceError(configPath)
  if (referenceError) return createNeedsOwnerOutcome(`${name} cannot be started: ${referenceError}`)
  const target = resolveConversation(dependencies, wake)
  if ('kind' in target) return target
  const { directory, scope, resumeId } = target
  const sessionId = resumeId ?? randomUUID()
  const command = agent.buildCommand(sessionId, !!resumeId)
  if (!command) return createNeedsOwnerOutcome(`commandAgents.${name}.start must name a program in ${config.file}.`)
  const program = findProgram(command.program)
  if (!program) return createNeedsOwnerOutcome(describeMissingProgram(command.program))

  const { token, variables: mcpVariables } = parseBoundUrl(wake.bind())
  const prompt = wake.commit({ isNewConversation: !resumeId })
  const variables = { ...agent.variables, ...mcpVariables, ...backgroundProcesses.markRun(chatId) }
  let agentProcess: AgentProcess | undefined
  try {
    agentProcess = await spawnAgent(ctx.kernel, {
      program,
      args: command.args,
      directory,
      wakeId,
      configPath,
      variables,
    })
    // A Stop during the start found no process to terminate.
    wake.signal.throwIfAborted()
    const { pid } = agentProcess
    const processStartTime = getProcessStartTime(pid) ?? null
    const state = resumeId ? 'resumable' : 'new'
    // Save the pid before writing the prompt, so that a crash cannot leave a working process untracked.
    db.transaction(() => store.save({ chatId, scope, id: sessionId, state, wakeId, pid, processStartTime }))
    runs.trackProcess(chatId, name, agentProcess, { token, configSecrets: listConfigSecrets(config, configPath) })
  } catch (error) {
    await agentProcess?.terminate()
    return { kind: 'unsent', reason: 'failed', message: `${command.program} did not start: ${getErrorMessage(error)}` }
  }
  agentProcess.stdin.end(prompt)
  return { kind: 'accepted' }
}
