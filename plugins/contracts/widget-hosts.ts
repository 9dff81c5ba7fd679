import { collection } from '../../kernel/index.ts'

/**
 * An agent whose client shows the chat widget and keeps a result's `_meta` from its model. Any other agent that an
 * `IdentityResolver` recognises gets no widget key.
 */
export interface WidgetHost {
  /** The `name` of the `IdentityResolver` that recognises its calls. A call with a conversation id gets a key. */
  name: string
  /** The prefix of the `_meta` keys that it sends. */
  metaKeyPrefix: string
  /** Added to the `_meta` with which the tools that mount the widget at `resourceUri` are listed. */
  buildMountingToolMeta(resourceUri: string): Record<string, unknown>
  /** Added to the `_meta` with which `widget_call` is listed. */
  widgetToolMeta: Record<string, unknown>
}

export const WidgetHosts = collection<WidgetHost>('widget.hosts@1', 'name')
