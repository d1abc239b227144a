// Scrolling through more rows than a browser lets an element be high. The element is capped, and the scroll bar
// stands for the whole. A small movement, as of a wheel or key, still goes pixel for pixel.
import { clamp } from "../format";

const HIGHEST = 4_000_000;
/** Near either end the bar goes pixel for pixel too, so that it never runs out before the rows do. */
const EDGE = 50_000;
const LARGEST_STEP = 2000;

function mapped(position: number, from: number, to: number) {
  if (from === to || position <= EDGE) return position;
  if (position >= from - EDGE) return to - (from - position);
  return EDGE + ((position - EDGE) / (from - 2 * EDGE)) * (to - 2 * EDGE);
}

export class LongScroll {
  /** Into the content. */
  offset = 0;
  private barPosition = 0;
  private content = 0;
  private view = 0;

  /** Gives the height for the element. */
  measure(content: number, view: number) {
    this.content = content;
    this.view = view;
    this.offset = clamp(this.offset, 0, this.range);
    return Math.min(content, HIGHEST);
  }

  follow(scroller: HTMLElement) {
    const moved = scroller.scrollTop - this.barPosition;
    this.barPosition = scroller.scrollTop;
    const isAtEnd = this.barPosition <= 0 || this.barPosition >= this.barRange - 1;
    const isStep = Math.abs(moved) <= LARGEST_STEP && !isAtEnd;
    this.offset = clamp(
      isStep ? this.offset + moved : mapped(this.barPosition, this.barRange, this.range),
      0,
      this.range,
    );
  }

  /** Also puts the bar right after steps, which move it too far. */
  goTo(scroller: HTMLElement, offset = this.offset) {
    this.offset = clamp(offset, 0, this.range);
    const position = mapped(this.offset, this.range, this.barRange);
    if (Math.abs(position - scroller.scrollTop) >= 1) scroller.scrollTop = position;
    this.barPosition = scroller.scrollTop;
  }

  private get range() {
    return Math.max(this.content - this.view, 0);
  }
  private get barRange() {
    return Math.max(Math.min(this.content, HIGHEST) - this.view, 0);
  }
}
