// The scripted model's behavior in `sessionAdapterContract`.
import { join } from 'node:path'

/** A call of the program's shell or file tool, or `[name, arguments]` for a tool of Backchannel's MCP server. */
export type ModelStep =
  { own: 'shell'; command: string } | { own: 'writeFile'; path: string; text: string } | [string, object]

/** Runs once for each prompt. It yields the model's tool calls, and returns its final text. */
export type ModelScript = (prompt: string) => AsyncGenerator<ModelStep, string, unknown>

export const REPLY = 'Hello, 连接 🙂'
export const FILE_NAME = 'edited.txt'
export const FILE_TEXT = 'first line\nsecond line\n'
export const BACKCHANNEL_TOOL = 'goal_read'

/** Each command writes a file, so that no agent treats it as read-only. */
export const COMMANDS = {
  denied: 'touch denied.txt',
  allowed: `node -e "fs.appendFileSync('allowed.txt', 'x'); console.log(6 * 7 + 'out'); process.exit(3)"`,
  steered: 'touch steered.txt',
  endless: `node -e "fs.writeFileSync('endless.txt', ''); setTimeout(() => {}, 60000)"`,
  withdrawn: 'touch withdrawn.txt',
}

export const buildPrompt = (task: 'reply' | 'edit' | 'tool' | keyof typeof COMMANDS): string => `Perform task-${task}.`

export const createModelScript = (directory: string): ModelScript =>
  async function* (prompt) {
    // An agent may prepend instructions or an interrupted prompt.
    const task = [...prompt.matchAll(/task-(\w+)/g)].at(-1)?.[1] ?? 'reply'
    if (task === 'edit') yield { own: 'writeFile', path: join(directory, FILE_NAME), text: FILE_TEXT }
    if (task === 'tool') yield [BACKCHANNEL_TOOL, {}]
    if (task in COMMANDS) yield { own: 'shell', command: COMMANDS[task as keyof typeof COMMANDS] }
    return REPLY
  }
