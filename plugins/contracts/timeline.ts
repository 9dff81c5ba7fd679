import { service, Type, type Static } from '../../kernel/index.ts'

export const TimelineStatus = Type.Enum(['running', 'completed', 'failed', 'denied', 'interrupted'])
export type TimelineStatus = Static<typeof TimelineStatus>

/** One step of an agent's work. */
export const TimelineItem = Type.Object({
  /** Unique in its chat. */
  id: Type.String(),
  kind: Type.Enum(['command', 'file_change', 'tool', 'text', 'plan']),
  /** A command's command line, a file change's paths, or a tool's name and main argument. */
  title: Type.String(),
  status: TimelineStatus,
  exitCode: Type.Optional(Type.Integer()),
  /** The item of the subagent that took this step. */
  parentId: Type.Optional(Type.String()),
  /** A command's or tool's output, a text item's Markdown, or a plan as a Markdown task list. */
  output: Type.Optional(Type.String()),
  /** A unified diff, with a header for each file. */
  diff: Type.Optional(Type.String()),
})
export type TimelineItem = Static<typeof TimelineItem>

/** A new item needs `kind`. Its `status` defaults to `running`. */
export type TimelineUpdate = Pick<TimelineItem, 'id'> & Partial<TimelineItem>

/**
 * An agent's steps, apart from the transcript. Changes are streamed to the owner at once and saved in batches, so no
 * member waits for the disk or throws when it is full.
 */
export interface Timeline {
  saveItem(chatId: string, update: TimelineUpdate): void
  /** Appends to the `output` of a running item. */
  appendOutput(chatId: string, itemId: string, text: string): void
  /** Removes a `text` item whose text has become a transcript entry. */
  removeItem(chatId: string, itemId: string): void
  /** Sets each running item of the chat to `status`. */
  closeItems(chatId: string, status: 'completed' | 'interrupted'): void
}

export const Timeline = service<Timeline>('timeline@1')
