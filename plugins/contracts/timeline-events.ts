import type { TimelineGroup, TimelineHeader, TimelineRecord } from './timeline-actions.ts'

/** Either text to append to an item's `output`, or its whole content. */
export type TimelineContentChange =
  { id: string; appendedText: string } | Pick<TimelineRecord, 'id' | 'output' | 'omittedLength' | 'diff'>

export interface TimelineChange {
  chatId: string
  revision: number
  /** The new and changed items. */
  items: TimelineHeader[]
  removedIds: string[]
  groups: TimelineGroup[]
  runningStep?: TimelineHeader
  /** The content changes of `text` items. */
  contents: TimelineContentChange[]
}

declare module './owner-api.ts' {
  interface KnownEvents {
    /** On the topic `chat:<id>`. */
    'timeline.changed': TimelineChange
    /** The content changes of all other items. On the topic `timeline:<id>`, because they can be large. */
    'timeline.contentChanged': Pick<TimelineChange, 'chatId' | 'revision' | 'contents'>
    /** A change of `timeline.listActivity`. On the topic `chats`, at most twice a second for a chat. */
    'timeline.activityChanged': { chatId: string; label?: string }
  }
}

declare module './chat.ts' {
  interface KnownDetails {
    /** The `seq` of the latest groups, so that their rows can be laid out before they load. */
    timeline?: { groupSeqs: number[] }
  }
}
