// The `resume` command.
import { BackchannelError, type Kernel } from '../../../../kernel/index.ts'
import { defineCommand, type ActionOutput, type CommandContext } from '../../../contracts/index.ts'
import { findChat } from '../../../lib/chat-lookup.ts'
import { buildChildEnvironment } from '../../../lib/child-environment.ts'
import { buildSessionVariableOverrides } from '../../../lib/local-agents.ts'
import { describeMissingProgram, findProgram } from '../agents.ts'

type Launch = NonNullable<ActionOutput<'session.openTerminal'>['launch']>

async function waitForHandover({ act, print, options }: CommandContext, chatId: string): Promise<Launch> {
  for (let attemptCount = 0; ; attemptCount++) {
    const { launch } = await act('session.openTerminal', { chatId, pid: process.pid, interrupt: !!options.interrupt })
    if (launch) return launch
    if (attemptCount === 0) print('Waiting for the running turn to end. Ctrl+C cancels; --interrupt ends the turn.')
  }
}

async function runProgram(
  kernel: Kernel,
  { program, args, directory, configPath, credentialVariables }: Launch,
): Promise<void> {
  const path = findProgram(program)
  if (!path) throw new BackchannelError('not_found', 'terminal_unavailable', describeMissingProgram(program))
  const { execa } = await import('execa')
  const entry = configPath.reduce<unknown>((parent, key) => Object(parent)[key], kernel.config.saved)
  const env = buildChildEnvironment(kernel, {
    configPath,
    ownVariables: credentialVariables,
    variables: { ...buildSessionVariableOverrides(kernel), ...Object(entry).env, PWD: directory },
  })
  const subprocess = execa(path, args, { cwd: directory, env, extendEnv: false, stdio: 'inherit', reject: false })
  // The terminal sends SIGINT to the program too, which decides whether to exit.
  process.on('SIGINT', () => {})
  for (const signal of ['SIGTERM', 'SIGHUP'] as const) process.on(signal, () => subprocess.kill(signal))
  const { exitCode, signal } = await subprocess
  if (exitCode === 0) return
  const cause = signal ? `was terminated by ${signal}` : `exited with code ${exitCode ?? 'unknown'}`
  throw new BackchannelError('unavailable', 'terminal_failed', `${program} ${cause}.`)
}

export const resumeCommand = defineCommand({
  usage: 'resume [chat]',
  description: "open a chat's conversation in its agent's own program; CHAT is an id or a title",
  options: { '--interrupt': 'end a running turn instead of waiting for it' },
  async run(cli) {
    const { act, args, kernel } = cli
    const { id: chatId } = findChat((await act('chat.list', {})).chats, args[0], '`resume`')
    const launch = await waitForHandover(cli, chatId)
    try {
      await runProgram(kernel, launch)
    } finally {
      // A service that is down now notices this process's exit later.
      await act('session.closeTerminal', { chatId, pid: process.pid }).catch(() => {})
    }
  },
})
