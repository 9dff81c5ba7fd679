import { Type } from '../../kernel/index.ts'
import { chatId } from './chat-actions.ts'
import { action } from './owner-actions.ts'

const pid = Type.Integer({ minimum: 1, maximum: 2 ** 31 - 1 })

export const terminalActions = {
  'session.getResumeCommand': action(
    "Returns the command line that opens the chat's conversation in a terminal.",
    { chatId },
    Type.Object({ command: Type.String() }),
  ),
  'session.openTerminal': action(
    "Reserves the chat's conversation until the process `pid` exits, and closes its live process. `launch` is absent while a turn is still running: call again, or pass `interrupt`.",
    { chatId, pid, interrupt: Type.Optional(Type.Boolean()) },
    Type.Object({
      launch: Type.Optional(
        Type.Object({
          program: Type.String(),
          args: Type.Array(Type.String()),
          directory: Type.String(),
          /** The config key of the agent's settings, whose `env` applies. */
          configPath: Type.Array(Type.String()),
          credentialVariables: Type.Optional(Type.Array(Type.String())),
        }),
      ),
    }),
  ),
  'session.closeTerminal': action('Ends the reservation of `session.openTerminal`.', { chatId, pid }, Type.Object({})),
}

declare module './owner-api.ts' {
  interface KnownActions extends Readonly<typeof terminalActions> {}
}

declare module './chat.ts' {
  interface KnownDetails {
    /** Present if the chat's conversation can be opened in a terminal. */
    terminal?: { isOpen: boolean }
  }
}
