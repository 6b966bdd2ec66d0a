// Picks the view from the address. The addresses are those of Argo Rollouts' dashboard.

import { keepTime } from "./clock.js";
import { byId, show } from "./dom.js";
import { openFleet } from "./fleet.js";
import { emptyState } from "./marks.js";
import { openRollout } from "./rollout.js";
import { ROOT, hasToken, readSession } from "./server.js";
import { offerSignOut, showSignIn } from "./sign-in.js";
import { offerThemes } from "./theme.js";

async function open() {
  const session = await readSession();
  byId("mode").hidden = !session.readOnly;
  if (session.needsToken && !hasToken()) return showSignIn(session.hasKey);
  if (hasToken()) offerSignOut();
  const [first, second, third] = location.pathname.slice(ROOT.length).split("/").map(decodeURIComponent);
  if (first === "rollout" && second) return openRollout(session, third ? second : session.namespace, third || second);
  const isEverywhere = !session.isScoped || new URLSearchParams(location.search).has("all");
  return openFleet(session, first || (isEverywhere ? "" : session.namespace));
}

offerThemes();
keepTime();
open().catch((error) => show(byId("view"), emptyState("The dashboard could not start", String(error))));
