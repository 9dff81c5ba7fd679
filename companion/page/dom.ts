// The subset of DOM types that the readers use. TypeScript's DOM library would add its globals to service code too.

export interface DomNode {
  nodeType: number
  textContent: string
  parentElement: DomElement | null
  childNodes: Iterable<DomNode>
  compareDocumentPosition(other: DomNode): number
}

export interface DomElement extends DomNode {
  id: string
  localName: string
  innerText: string
  value?: string
  getAttribute(name: string): string | null
  matches(selector: string): boolean
  closest(selector: string): DomElement | null
  contains(other: DomNode | null): boolean
  querySelector(selector: string): DomElement | null
  querySelectorAll(selector: string): Iterable<DomElement>
  checkVisibility(options: object): boolean
  focus(): void
  scrollTop: number
  scrollHeight: number
  scrollTo(options: { top: number; behavior: 'instant' }): void
  getAnimations(options: { subtree: boolean }): { effect: { getTiming(): { iterations: number } } | null }[]
  setSelectionRange?(start: number, end: number): void
}

export interface DomWindow {
  document: {
    title: string
    body: DomElement | null
    documentElement: DomElement
    activeElement: DomElement | null
    getElementById(id: string): DomElement | null
    execCommand(command: string, showsUi: boolean, value: string): boolean
  }
  getComputedStyle(element: DomElement): { display: string; overflowY: string }
  location: { pathname: string }
  MutationObserver: new (callback: () => void) => {
    observe(target: unknown, options: object): void
    disconnect(): void
  }
  getSelection(): { selectAllChildren(element: DomElement): void; collapseToEnd(): void }
}
