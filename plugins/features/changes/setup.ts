// Runs a project's setup command in a new worktree.
import { randomUUID } from 'node:crypto'
import { buildChildEnvironment } from '../../lib/child-environment.ts'
import { createUtf8Decoder } from '../../lib/text.ts'
import type { ChangesDependencies } from './dependencies.ts'
import type { Worktree } from './store.ts'

const SETUP_TIMEOUT_MS = 30 * 60_000

/** Resolves with a description of the failure, if the command fails. */
export async function runSetupCommand(
  { ctx, clock, programs, timeline }: Pick<ChangesDependencies, 'ctx' | 'clock' | 'programs' | 'timeline'>,
  { chatId, project, projectDirectory, directory }: Worktree,
  signal: AbortSignal,
): Promise<string | undefined> {
  const entry = Object.entries(ctx.config.setupCommands).find(([name]) => name.toLowerCase() === project.toLowerCase())
  if (!entry) return undefined
  if (!programs) return 'needs the plugin "programs", which is disabled'
  const [name, commandLine] = entry
  const spawnProgram = await programs.loadSpawner()
  if (signal.aborted) return 'was stopped'

  const id = `setup-${randomUUID()}`
  timeline?.saveItem(chatId, { id, kind: 'command', title: commandLine })
  const env = buildChildEnvironment(ctx.kernel, {
    configPath: ['worktrees', 'setupCommands', name],
    variables: { BACKCHANNEL_PROJECT_DIRECTORY: projectDirectory },
  })
  const program = spawnProgram({ command: commandLine, args: [], isShellCommand: true, env, cwd: directory })
  program.stdin.on('error', () => {}).end()
  for (const stream of [program.stdout, program.stderr]) {
    const decoder = createUtf8Decoder()
    stream.on('data', (chunk: Buffer) => timeline?.appendOutput(chatId, id, decoder.decode(chunk, { stream: true })))
  }

  let interruption: string | undefined
  function stopProgram(reason: string): void {
    interruption = reason
    void program.stop()
  }
  signal.addEventListener('abort', () => stopProgram('was stopped'))
  const cancelTimeout = clock.after(SETUP_TIMEOUT_MS, () => stopProgram('did not finish in 30 minutes'))
  const { exitCode, description } = await program.exited
  cancelTimeout()
  const status = interruption ? 'interrupted' : exitCode === 0 ? 'completed' : 'failed'
  if (!ctx.signal.aborted) timeline?.saveItem(chatId, { id, status, exitCode })
  return status === 'completed' ? undefined : (interruption ?? description)
}
