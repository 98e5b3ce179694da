import { svg } from "./dom.js";

const PAGE = "M14 3H7a2 2 0 0 0-2 2v14a2 2 0 0 0 2 2h10a2 2 0 0 0 2-2V8zM14 3v5h5";
const RING = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z";
const FRAME = "M5 4h14a2 2 0 0 1 2 2v12a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2z";
const PATHS = {
  alert: "M12 4 2.5 20h19zM12 10v4.5M12 17.4v.1",
  arrow: "M5 12h14M13 6l6 6-6 6",
  ask: `${RING}M9.5 9.5a2.5 2.5 0 1 1 3.6 2.3c-.7.4-1.1.9-1.1 1.7M12 16.7v.1`,
  check: "M5 12.5 10 17.5 19 7",
  clock: `${RING}M12 7v5l3 2`,
  close: "M6 6l12 12M18 6 6 18",
  command: "M13 3 5 13.5h6L10 21l9-11h-6.5z",
  down: "M6 9.5l6 6 6-6",
  download: "M12 4v11M7 10.5l5 5 5-5M5 20h14",
  eye: "M2.5 12S6 5.5 12 5.5 21.5 12 21.5 12 18 18.5 12 18.5 2.5 12 2.5 12zM12 9.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5z",
  file: PAGE,
  folder: "M3 7a2 2 0 0 1 2-2h4l2 2.5h8a2 2 0 0 1 2 2V17a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2z",
  goal: "M11 4l1.9 5.6L18.5 11.5l-5.6 1.9L11 19l-1.9-5.6L3.5 11.5l5.6-1.9zM19 3v4M17 5h4",
  info: `${RING}M12 11v5.5M12 7.7v.1`,
  left: "M14.5 6l-6 6 6 6",
  memory: "M7 3h10a1 1 0 0 1 1 1v17l-6-4-6 4V4a1 1 0 0 1 1-1z",
  pencil: "M4 20l1-4.5L16 4.5l3.5 3.5-11 11zM14 6.5l3.5 3.5",
  picture: `${FRAME}M3 17l5.5-5.5 5 5 2.5-2.5 5 4.5M16 8.5v.1`,
  play: "M7 5v14l12-7z",
  plus: "M12 5v14M5 12h14",
  python: "M8 7l-5 5 5 5M16 7l5 5-5 5M13.5 5l-3 14",
  recipe: "M3 4h7v6H3zM14 14h7v6h-7zM10 7h4.5a3 3 0 0 1 3 3v4",
  right: "M9.5 6l6 6-6 6",
  search: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM16 16l4.5 4.5",
  setup: "M4 7h9M17 7h3M4 17h3M11 17h9M15 5a2 2 0 1 0 0 4 2 2 0 0 0 0-4zM9 15a2 2 0 1 0 0 4 2 2 0 0 0 0-4z",
  shell: `${FRAME}M7 9.5l3 2.5-3 2.5M12.5 15H17`,
  shield: "M12 3l7.5 3v5.5c0 4.5-3 8-7.5 9.5-4.5-1.5-7.5-5-7.5-9.5V6zM9 12l2.2 2.2L15 10",
  stop: "M7 7h10v10H7z",
  table: `${FRAME}M3 9.5h18M3 14.75h18M9.5 4v16`,
  text: `${PAGE}M9 13h6M9 17h6`,
  theme: `${RING}M12 3v18M12 9l4.5-4.5M12 14l7.5-7.5M12 19l9-8`,
  trash: "M4 7h16M9.5 7V4h5v3M6.5 7l1 13h9l1-13",
  undo: "M8.5 5 4 9.5 8.5 14M4 9.5h10.5a5 5 0 0 1 0 10H11",
  up: "M12 19V5M6 11l6-6 6 6",
};

export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));

const KINDS = [
  ["table", /\.(csv|tsv|xls[xm]?|ods)$/i],
  ["picture", /\.(png|jpe?g|gif|webp|bmp|tiff?|hei[cf]|svg)$/i],
  ["text", /\.(pdf|docx?|odt|pptx|txt|md|eml)$/i],
  ["python", /\.(py|js|ts|sh|json|toml|ya?ml|html?)$/i],
];

export function fileIcon(path) {
  const kind = KINDS.find(([, ending]) => ending.test(path))?.[0] ?? "file";
  const drawn = icon(kind);
  drawn.classList.add(`of-${kind}`);
  return drawn;
}
