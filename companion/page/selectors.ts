// All selectors and phrases for the ChatGPT page. Their names are config keys: the config file can replace a selector
// or extend a phrase list. Alternatives for the current design come first.

export const SELECTORS = {
  editor: [
    'form[data-chatgpt-composer] [contenteditable=true]:is([role=textbox], .ProseMirror)',
    '#prompt-textarea[contenteditable=true]',
    'form [data-lexical-editor][contenteditable=true]',
  ],
  plainEditor: ['textarea[name=prompt-textarea]', 'textarea#prompt-textarea'],
  notTyped: ['svg', '[hidden]', '[aria-hidden=true]', '[data-inline-selection-pill-cursor-target]'],
  trailingBreak: ['br.ProseMirror-trailingBreak'],
  send: [
    'form[data-chatgpt-composer] button[type=submit]:not(:has(use[href*="#voice-"]))',
    '[data-testid=send-button]',
  ],
  stop: [
    'form button[type=button]:has(path[d^="M4.5 5.75"])',
    '[data-testid=stop-button]',
    '[data-testid=composer-stop-button]',
    '[data-testid=end-turn-button]',
  ],
  stopDialog: ['.codex-dialog[role=dialog]'],

  turn: ['[data-turn-key]', '[data-testid^="conversation-turn-"]', '[data-turn-id]'],
  userMessage: ['[data-user-message-bubble]', '[data-message-author-role=user]', '[data-turn=user]'],
  answer: ['[data-markdown-text-style=assistant-message]', '[data-message-author-role=assistant]'],
  turnActions: ['.turn-action-controls', '[data-testid=copy-turn-action-button]'],
  /** User or model content, which is excluded when detecting the page state. */
  prose: [
    '[data-user-message-bubble]',
    '[data-markdown-text-style]',
    '[data-message-author-role=user]',
    '.markdown',
    '[contenteditable=true]',
    'textarea',
    'pre',
    'blockquote',
  ],
  sidebar: ['nav', 'a[href*="/c/"]'],

  mentionRow: [
    '[data-mention-list-scroll-area] button[data-list-navigation-item]',
    '.__menu-item[tabindex="0"]:not(a)',
  ],
  pill: ['[app-mention-path^="app://"]', '[data-id^="plugin:"]'],
  sentMention: ['[data-prompt-link-href^="app://"]'],

  picker: [
    'button[data-composer-navigation-target=reasoning]',
    'button[data-codex-intelligence-trigger]',
    'button.__composer-pill[aria-haspopup=menu]',
    '[data-testid=model-switcher-dropdown-button]',
  ],
  pickerViewToggle: ['[data-model-picker-view-toggle=true]'],
  effortList: ['[data-testid=composer-intelligence-picker-content]'],
  slider: ['[data-model-picker-power-slider]', '[data-model-reasoning-effort-slider]'],
  sliderTick: ['[data-selected]'],
  locked: ['[data-locked=true]'],
  modeButton: ['button[aria-pressed]', 'button[role=radio][aria-checked]'],

  card: ['[data-codex-approval-surface=true]', '[data-testid=tool-approval-card]'],
  cardName: ['.text-secondary > span.wrap-anywhere'],
  cardOptions: ['button[aria-haspopup=menu]'],

  dialog: ['[role=dialog]', '[role=alertdialog]', 'dialog[open]'],
  alert: ['[role=alert]'],
  lengthAlert: ['aside[role=alert]'],
  responseError: ['[data-testid=regenerate-thread-error-button]', '[role=alert] a[href*="help.openai.com"]'],
  mainArea: ['[data-app-shell-focus-area=main]'],
  thread: ['[data-thread-find-target=conversation]'],
  signIn: ['a[href$="/auth/login"]', 'a[href*="/auth/login?"]', '[data-testid=login-button]'],
  challenge: ['#challenge-form', 'iframe[src*="challenges.cloudflare.com"]'],
}

/** For states that structure alone cannot identify. Compared as case-insensitive plain text. */
// prettier-ignore
export const PHRASES = {
  stop: ['Stop', 'End turn', 'Stop generating', 'Stop streaming', '停止', '중지', 'Interrompi', 'Διακοπή', 'Stopp', 'Stoppen', 'Arrêter', 'Detener'],
  signIn: ['Log in', 'Sign up for free'],
  accountChooser: ['Welcome back'],
  sessionExpired: ['Your session has expired'],
  unavailable: ['Could not load this ChatGPT conversation', 'Unable to load conversation'],
  conversationFull: ['The conversation is too long', "You've reached the maximum length for this conversation"],
  oversized: ['The message you submitted was too long'],
  responseError: ['Something went wrong', 'Invalid conversation body', 'help.openai.com'],
  harmlessAlert: ['Failed to load subscription', 'Message delivery timed out'],
  rateLimit: [
    'Too many requests', 'making requests too quickly', 'リクエストが多すぎます', '太多请求', '请求过多', '太多要求', '太多請求', '요청이 너무 많습니다',
    'Zu viele Anfragen', 'Trop de requêtes', 'Demasiadas solicitudes', 'Troppe richieste',
  ],
  challengeTitle: ['Just a moment', 'Attention Required'],
  challenge: ['verify you are human'],
  accountBlock: ['Suspicious activity detected'],

  /** The text that precedes the connector name on a card. */
  approvalQuestion: ['Allow ChatGPT to use'],
  fileQuestion: ['Allow file materialization'],
  allowOnce: ['Allow once', 'Allow', '允许一次', '允许', 'Consenti una volta', 'Consenti', 'Einmal zulassen', 'Zulassen'],
  deny: ['Deny', '拒绝', '拒否', '거부', 'Nega', 'Rifiuta', 'Ablehnen', 'Refuser', 'Denegar'],
  always: ['Always', 'all conversations', 'all chats', '始终', '总是', '一律', '常に', '항상', 'Sempre', 'Immer', 'Toujours', 'Siempre'],

  chatMode: ['Chat'],
  workMode: ['Work'],
  refresh: ['Refresh', '更新', '刷新', 'Aktualisieren', 'Aggiorna', 'Actualiser', 'Actualizar'],
  advanced: ['Advanced', '詳細', '高级', 'Erweitert'],
  /** The title prefix of the account's default model row. */
  defaultModel: ['Default'],
  latestModel: ['Latest'],
  low: ['Instant', 'Sofort', '即时'],
  light: ['Light'],
  medium: ['Medium', 'Mittel', '中'],
  high: ['High', 'Hoch', '高'],
  xhigh: ['Extra High', 'Sehr hoch', '极高', '最高'],
  max: ['Pro'],
  maximum: ['Max'],
  ultra: ['Ultra'],
}

export const URL_PATTERNS = {
  session: '/api/auth/session',
  notPlainChat: /temporary-chat=true|#settings/,
  signInPage: /^\/auth\//,
  send: /^\/backend-(?:api|anon)\/(?:f\/)?(?:conversation|steer_turn)$/,
  history: /^\/backend-api\/(?:f\/)?conversations?\/[\w-]+$/,
  connectorSettings: '/settings/plugins-settings/plugin_',
}

export type SelectorName = keyof typeof SELECTORS
export type PhraseName = keyof typeof PHRASES
