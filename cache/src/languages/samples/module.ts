import { needle } from "./needle";

/** The most. */
export const LIMIT = 10;
let a = 1, b = 2;
export const { left, right: other } = pair;
export const double = (x: number): number => x * 2;

@Component({})
export class Cart<T> extends Base<T> implements Sized, Named {
  static count = 0;
  #secret?: string;
  onClick = () => needle;

  constructor(private readonly size: number, plain: string) {
    super();
    this.size = size;
  }

  /** Adds. */
  @Logged()
  // needle
  add(item: T): void {
    const local = `needle ${needle}`;
    const inner = () => local;
    run({ done() {} });
  }

  protected get total(): number { return 0; }
}

export interface Sized extends Thing {
  size: number;
  grow(by: number): void;
}

export type Options = { fast: boolean };
enum Color { Red, Green = 2 }

export namespace Shop.Core {
  export const version = "needle";
}

declare module "left/pad" {
  function pad(text: string): string;
}

export function parse(text: string): number;
export function parse(text: unknown) { return 0; }

export const api = { load() {}, save: async (id: string) => {}, size: 1 };
