// The action through which the demo's command has the service record its steps. The two may be separate processes.
import { Type, type Static } from '../../kernel/index.ts'
import { action, TimelineStatus } from '../../plugins/contracts/index.ts'

export const AGENT_NAME = 'Demo agent'

export const StepName = Type.Enum(['search', 'edit', 'test'])
export type StepName = Static<typeof StepName>

/** `note` is the owner's note on a denial. */
const StepResult = Type.Object({ status: TimelineStatus, note: Type.Optional(Type.String()) })
export type StepResult = Static<typeof StepResult>

export const demoActions = {
  'demo.runStep': action(
    "Plays one scripted step in the demo's chat. While its status is `running`, repeat the call to await the result.",
    { chatId: Type.String(), taskId: Type.String({ maxLength: 64 }), step: StepName },
    StepResult,
  ),
}

declare module '../../plugins/contracts/owner-api.ts' {
  interface KnownActions extends Readonly<typeof demoActions> {}
}
