// The kinds of step. Each is named by the key that holds its text.

export const KINDS = {
  goal: { label: "Goal", about: "The agent works towards it", start: { goal: "" } },
  ask: {
    label: "Question",
    about: "The model answers it about a text",
    start: { ask: "", for_each: { files: "*.txt" }, schema: { type: "string" } },
  },
  python: { label: "Python", about: "A script, in the sandbox", start: { python: "" } },
  shell: { label: "Shell", about: "A command line, in the sandbox", start: { shell: "" } },
  command: { label: "Command", about: "Writes, edits, reads or lists files", start: { command: "list_files" } },
};

export const kindOf = (step) => Object.keys(KINDS).find((kind) => kind in step) ?? "goal";
export const needsOf = (step) => (Array.isArray(step.needs) ? step.needs : []);
export const isTable = (value) => value?.constructor === Object;
