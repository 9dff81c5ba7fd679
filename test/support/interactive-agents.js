// How to run each scripted agent interactively. `prepareAgent` answers its first-run questions for `directory`.
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { signalProcess } from '../../plugins/lib/processes.ts'
import { startScriptedClaude } from './claude.js'
import { createEscalatedStep, startScriptedCodex } from './codex.js'
import { createShellStep } from './scripted-model.js'

/** The interactive program leaves a daemon and an updater, each the leader of a process group. */
function killCodexDaemons(home) {
  for (const name of ['daemon-updater.pid', 'daemon.pid']) {
    const path = join(home, '.codex/app-server-daemon', name)
    if (!existsSync(path)) continue
    const { pid } = JSON.parse(readFileSync(path, 'utf8'))
    if (!signalProcess(-pid, 'SIGKILL')) signalProcess(pid, 'SIGKILL')
  }
}

export const CLAUDE = {
  name: 'claude',
  args: ['--permission-mode', 'default'],
  readyText: 'for shortcuts',
  promptText: 'Do you want to proceed?',
  allowKey: 'Enter',
  exitCommand: '/exit',
  createCommandStep: createShellStep,
  startAgent: startScriptedClaude,
  prepareAgent({ home, env }, directory) {
    // The request for a title has the conversation's id, and would restart its script.
    env.CLAUDE_CODE_DISABLE_TERMINAL_TITLE = '1'
    const config = {
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [env.ANTHROPIC_API_KEY] },
      projects: { [directory]: { hasTrustDialogAccepted: true } },
    }
    writeFileSync(join(home, '.claude.json'), JSON.stringify(config))
  },
}

export const CODEX = {
  name: 'codex',
  args: [],
  readyText: 'for shortcuts',
  promptText: 'Would you like to run the following command?',
  allowKey: 'y',
  exitCommand: '/quit',
  createCommandStep: createEscalatedStep,
  startAgent: (script, registerCleanup) => startScriptedCodex(script, '', registerCleanup),
  prepareAgent({ home }, directory, registerCleanup) {
    const trustToml = `\n[projects.${JSON.stringify(directory)}]\ntrust_level = "trusted"\n`
    writeFileSync(join(home, '.codex/config.toml'), trustToml, { flag: 'a' })
    registerCleanup(() => killCodexDaemons(home))
  },
}
