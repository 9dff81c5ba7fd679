// Wakes an agent that you run in a tmux pane, by pasting the prompt there. Pair a chat with the pane, such as %3.
import { execFile } from 'node:child_process'
import { setTimeout } from 'node:timers/promises'
import { promisify } from 'node:util'
import { BackchannelError, definePlugin, Type } from 'backchannel'
import { Drivers } from 'backchannel/contracts'
import { buildChildEnvironment } from 'backchannel/lib'

const Config = Type.Object({
  socket: Type.String({
    default: 'default',
    fileOnly: true,
    title: 'Socket',
    description: 'The socket name for tmux -L.',
  }),
  programs: Type.Array(Type.String(), {
    default: ['codex', 'claude'],
    title: 'Programs',
    fileOnly: true,
    description: 'A prompt is pasted only into these. A shell would run it. Codex from npm shows as node.',
  }),
})

export default definePlugin({
  name: 'tmux-driver',
  config: { schema: Config },
  setup(ctx) {
    async function runTmux(args, input) {
      const env = buildChildEnvironment(ctx.kernel)
      const execution = promisify(execFile)('tmux', ['-u', '-L', ctx.config.socket, ...args], { env })
      execution.child.stdin.on('error', () => {}).end(input)
      return (await execution).stdout.trim()
    }

    ctx.add(Drivers, {
      name: 'tmux',
      agents: () => [{ name: 'tmux', title: 'A tmux pane', addressExample: '%3 (echo $TMUX_PANE there)' }],

      parseAddress(text) {
        if (/^%\d+$/.test(text)) return text
        throw new BackchannelError(
          'invalid',
          'invalid_address',
          'Give the id of the pane, such as %3. `echo $TMUX_PANE` prints it.',
        )
      },

      async wake({ id, address, commit }) {
        const program = await runTmux(['display-message', '-p', '-t', address, '#{pane_current_command}'])
        if (!ctx.config.programs.includes(program)) {
          return {
            kind: 'unsent',
            reason: 'needs_owner',
            message: `Pane ${address} runs ${program || 'nothing'}, not an agent.`,
          }
        }
        // A control character could end the paste, and the rest would be interpreted as keystrokes.
        await runTmux(['load-buffer', '-b', id, '-'], commit().replaceAll(/[^\P{Cc}\n\t]/gu, ''))
        await runTmux(['paste-buffer', '-d', '-p', '-r', '-b', id, '-t', address])
        // Agents treat an Enter that immediately follows the paste as part of it.
        await setTimeout(200)
        await runTmux(['send-keys', '-t', address, 'Enter'])
        return { kind: 'accepted' }
      },
    })
  },
})
