// Calls to the server. The token comes from the start-up link, and is kept for reloads and further tabs.

const given = new URLSearchParams(location.search).get("token");
if (given) {
  localStorage.setItem("token", given);
  history.replaceState(null, "", `/${location.hash}`);
}

export class Unreachable extends Error {}

export async function call(name, args = {}) {
  const headers = { Authorization: `Bearer ${localStorage.getItem("token")}`, "Content-Type": "application/json" };
  const response = await fetch(`/api/${name}`, { method: "POST", headers, body: JSON.stringify(args) }).catch(() => {
    throw new Unreachable("offline-agent has stopped. Nothing is lost: start it again with `offline-agent ui`.");
  });
  const answer = await response.json();
  if (!response.ok) throw new (response.status === 401 ? Unreachable : Error)(answer.error);
  return answer;
}
