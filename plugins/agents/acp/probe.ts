import { tmpdir } from 'node:os'
import type { ProcessOptions, SessionCapabilities } from '../../contracts/index.ts'
import type { ConfiguredAgent } from './agents.ts'
import { connectToAgent } from './connection.ts'
import { throwSessionError } from './failures.ts'
import { listCapabilities } from './settings.ts'

/** An agent without `session/options` reports its models and modes only when a conversation opens. */
export async function probeAgent(agent: ConfiguredAgent, options: ProcessOptions): Promise<SessionCapabilities> {
  const { connection, initialization } = await connectToAgent(agent, options).catch(throwSessionError)
  if (!initialization.agentCapabilities?.sessionCapabilities?.options) return {}
  const settings = await connection.agent.request('session/options', { cwd: tmpdir() }).catch(throwSessionError)
  return listCapabilities(agent, settings)
}
