// What the coach says at one time.

export interface Lesson {
  title: string;
  /** What is going on, or why the next step is needed. */
  meaning: string;
  /** The one thing to do now. A key is written in square brackets. */
  next: string;
}
